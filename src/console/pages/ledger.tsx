import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Verification } from "../../api/audit.js";
import { nodeId } from "../../core/ids.js";
import { counted } from "../../core/wording.js";
import type { Entry } from "../../ledger/entries.js";
import { call } from "../api.js";
import { download } from "../download.js";
import { ago, figure } from "../format.js";
import { useLoad, usePages, useTask } from "../load.js";
import { go, href, type Params } from "../route.js";
import { useSession } from "../session.js";
import { Dialog } from "../ui/dialog.js";
import { Form } from "../ui/form.js";
import { Badge, Button, Card, PageHead, Stat, Time } from "../ui/parts.js";
import { Empty, Loaded, Notice, Pager, Warnings } from "../ui/states.js";
import { Table } from "../ui/table.js";

const PAGE = 50;
const NODES_NAMED = 6;

function gist({ decision, change, nodes = [] }: Entry): string {
  if (decision) {
    const stored = nodes.filter(({ kind }) => kind === "memory").map(({ kind, id }) => nodeId(kind, id));
    const claim = `${decision.facts?.claimedAuthority ?? "proposal"} from ${decision.source}`;
    return [claim, decision.rule, ...stored, decision.repeats && "repeat"].filter(Boolean).join(" · ");
  }
  const details = Object.entries(change ?? {}).filter(
    ([, value]) => typeof value === "string" || typeof value === "number",
  );
  if (details.length > 0) return details.map(([name, value]) => `${name}: ${value}`).join(" · ");
  const named = nodes.slice(0, NODES_NAMED).map(({ kind, tool }) => tool ?? kind);
  return `${named.join(", ")}${nodes.length > NODES_NAMED ? ` and ${figure(nodes.length - NODES_NAMED)} more` : ""}`;
}

const Verified = ({ ok, entries, records, unsigned, problem, warnings }: Verification): JSX.Element => (
  <>
    <Notice tone={ok ? "good" : "bad"}>
      {ok
        ? `Verified ${counted(entries, "entry", "entries")}${records > 0 ? ` and ${counted(records, "stored record")}` : ""}, with ${figure(unsigned)} unsigned.`
        : `Verification failed${problem?.entry == null ? "" : ` at entry ${problem.entry}`}: ${problem?.message}`}
    </Notice>
    <Warnings of={warnings} />
  </>
);

function Entries({ from }: { from?: string }): JSX.Element {
  const [opened, open] = useState<Entry>();
  const start = from && String(Number(from) + 1);
  const page = usePages(
    (after) => call("ledger.entries", { order: "newest", limit: PAGE, after: after ?? start }),
    start,
  );
  const jump = (
    <Form class="row" onSubmit={({ entry }) => go("ledger", { entry })}>
      <input
        name="entry"
        type="number"
        min={0}
        aria-label="Entry number"
        placeholder="Entry number"
        defaultValue={from}
      />
      <Button>Go</Button>
    </Form>
  );
  return (
    <Card title="Entries" note="Text, user ids and URL paths appear only as salted commitments." actions={jump} flush>
      <Loaded from={page}>
        {({ items }) => (
          <Table
            rows={items.map((leaf) => JSON.parse(leaf) as Entry)}
            empty={<Empty title="No entry of your scopes on this page" />}
            columns={[
              [
                "Entry",
                (entry) => (
                  <button type="button" class="link mono" onClick={() => open(entry)}>
                    {entry.index}
                  </button>
                ),
              ],
              ["Time (UTC)", ({ time }) => <Time at={time} />, "muted"],
              ["Kind", ({ type, decision }) => <Badge word={decision?.verdict ?? type} />],
              ["What", gist, "wide"],
              ["Scope", ({ scope }) => scope, "muted"],
              ["Actor", ({ actor }) => actor, "muted"],
              ["Follows", ({ previous }) => <code>{previous.slice(0, 8)}</code>, "muted"],
            ]}
          />
        )}
      </Loaded>
      <Pager of={page} />
      {opened && (
        <Dialog title={`Entry ${opened.index}`} onClose={() => open(undefined)}>
          <textarea
            class="mono"
            readOnly
            rows={20}
            aria-label="The entry as JSON"
            value={JSON.stringify(opened, null, 2)}
          />
          <div class="row end">
            {opened.decision && (
              <a class="button" href={href("memories", { entry: String(opened.index) })}>
                Explain this decision
              </a>
            )}
            <Button onClick={() => open(undefined)}>Close</Button>
          </div>
        </Dialog>
      )}
    </Card>
  );
}

export function Ledger({ params }: { params: Params }): JSX.Element {
  const { me } = useSession();
  const status = useLoad(() => call("store.status", { since: "now" }));
  const verifying = useTask<Verification>();
  const saving = useTask();
  const verify = (ledgerOnly: boolean) => (): void => verifying.run(() => call("ledger.verify", { ledgerOnly }));
  const save = async (): Promise<void> =>
    download("checkpoint.txt", "text/plain", (await call("ledger.checkpoint", {})).note);
  // These reach every scope, so a token that is limited to some cannot have them.
  const actions = me.scopes === null && (
    <>
      <Button icon="download" disabled={saving.busy} onClick={() => saving.run(save)}>
        Download checkpoint
      </Button>
      <Button disabled={verifying.busy} onClick={verify(true)}>
        Verify the chain
      </Button>
      <Button kind="primary" icon="check" disabled={verifying.busy} onClick={verify(false)}>
        Verify everything
      </Button>
    </>
  );
  return (
    <>
      <PageHead title="Ledger" note="Every event, decision and change, in a signed hash chain." actions={actions} />
      <Notice tone="bad">{verifying.error ?? saving.error}</Notice>
      <div class="stack" role="status">
        <Notice tone="info">{verifying.busy && "Verifying. A large store takes a while."}</Notice>
        {verifying.result && <Verified {...verifying.result} />}
      </div>
      <Loaded from={status}>
        {({ ledger: { entries, unsigned, lastCheckpoint } }) => (
          <dl class="stats">
            <Stat label="Entries" value={figure(entries)} note="leaves of one Merkle tree" />
            <Stat
              label="Unsigned"
              value={figure(unsigned)}
              note="after the newest checkpoint"
              tone={unsigned > 0 ? "warn" : "good"}
            />
            <Stat
              label="Last checkpoint"
              value={lastCheckpoint ? ago(lastCheckpoint) : "None"}
              note="keep a copy outside this store"
            />
          </dl>
        )}
      </Loaded>
      <Entries from={params.entry} />
    </>
  );
}
