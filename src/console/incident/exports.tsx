import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Draft } from "../../api/drafts.js";
import type { CountedRecords } from "../../api/incidents.js";
import { LIMITS } from "../../core/limits.js";
import { call, request } from "../api.js";
import { download } from "../download.js";
import { useLoad, useTask } from "../load.js";
import { Dialog } from "../ui/dialog.js";
import { DraftView } from "../ui/draft.js";
import { Button } from "../ui/parts.js";
import { Loaded, Notice } from "../ui/states.js";
import { type Report, subjectOf, toCsv, toMarkdown } from "./report.js";

const MARKDOWN_RECORDS = 500;
const CSV_RECORDS = 200_000;

/** A report lists only so many records, but the revoked ones can be paged through. */
async function withAllRevoked(report: Report): Promise<Report> {
  if (report.records.revoked.length < LIMITS.pageSize) return report;
  const subject = subjectOf(report.preview ? report.selector : { incident: report.id }, report);
  const revoked: Report["records"]["revoked"] = [];
  for (let after: string | null | undefined; after !== null && revoked.length < CSV_RECORDS; ) {
    const page: CountedRecords = await call("incidents.records", {
      ...subject,
      count: "revoked",
      limit: LIMITS.pageSize,
      after,
    });
    revoked.push(...page.memories);
    after = page.next;
  }
  return { ...report, records: { ...report.records, revoked } };
}

export function Exports({ load }: { load(limit: number): Promise<Report> }): JSX.Element {
  const task = useTask();
  const nameOf = (report: Report): string => (report.preview ? "incident-preview" : report.id);
  const csv = async (): Promise<void> => {
    const report = await withAllRevoked(await load(LIMITS.pageSize));
    download(`${nameOf(report)}.csv`, "text/csv", toCsv(report));
  };
  const markdown = async (): Promise<void> => {
    const report = await load(MARKDOWN_RECORDS);
    download(`${nameOf(report)}.md`, "text/markdown", toMarkdown(report));
  };
  return (
    <>
      <Notice tone="bad">{task.error}</Notice>
      <Button icon="download" disabled={task.busy} onClick={() => task.run(csv)}>
        CSV
      </Button>
      <Button icon="download" disabled={task.busy} onClick={() => task.run(markdown)}>
        Markdown
      </Button>
    </>
  );
}

function NoticeDialog({ incident, onClose }: { incident: string; onClose(): void }): JSX.Element {
  const draft = useLoad(() => request<Draft>("drafts/notice", { incident }));
  const save = (): void => download(`${incident}-notice.txt`, "text/plain", draft.data?.text ?? "");
  return (
    <Dialog title={`Notice of incident ${incident}`} onClose={onClose}>
      <Loaded from={draft}>{(data) => <DraftView draft={data} />}</Loaded>
      <div class="row end">
        <Button onClick={onClose}>Close</Button>
        <Button kind="primary" icon="download" disabled={!draft.data} onClick={save}>
          Download
        </Button>
      </div>
    </Dialog>
  );
}

export function NoticeButton({ incident }: { incident: string }): JSX.Element {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <Button icon="draft" onClick={() => setOpen(true)}>
        Draft a notice
      </Button>
      {isOpen && <NoticeDialog incident={incident} onClose={() => setOpen(false)} />}
    </>
  );
}
