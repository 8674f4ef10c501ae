import type { JSX } from "preact";
import type { Verification } from "../../api/audit.js";
import { counted } from "../../core/wording.js";
import { renderReport } from "../../sdk/report/page.js";
import { call } from "../api.js";
import { download } from "../download.js";
import { ago, figure } from "../format.js";
import { useLoad, useTask } from "../load.js";
import type { Params } from "../route.js";
import { useSession } from "../session.js";
import { Button, PageHead, Stat } from "../ui/parts.js";
import { Loaded, Notice, Warnings } from "../ui/states.js";
import { Entries, EntryFilters } from "./ledger-entries.js";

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

export function Ledger({ params }: { params: Params }): JSX.Element {
  const { me } = useSession();
  const status = useLoad(() => call("store.status", { since: "now" }));
  const verifying = useTask<Verification>();
  const saving = useTask();
  const verify = (ledgerOnly: boolean) => (): void => verifying.run(() => call("ledger.verify", { ledgerOnly }));
  const save = async (): Promise<void> =>
    download("checkpoint.txt", "text/plain", (await call("ledger.checkpoint", {})).note);
  const saveReport = async (): Promise<void> => {
    const { since, until, scope } = params;
    download("audit-report.html", "text/html", renderReport(await call("ledger.report", { since, until, scope })));
  };
  // These reach every scope, so a token that is limited to some cannot have them.
  const checks = me.scopes === null && (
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
  const actions = (
    <>
      <Button icon="download" disabled={saving.busy} onClick={() => saving.run(saveReport)}>
        Download report
      </Button>
      {checks}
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
      <EntryFilters params={params} />
      <Entries params={params} />
    </>
  );
}
