import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { UndoReport } from "../../api/actions.js";
import type { Activity, IncidentReport } from "../../api/incidents.js";
import { call } from "../api.js";
import { moment, windowText } from "../format.js";
import { useLoad } from "../load.js";
import { useSession } from "../session.js";
import { Badge, Button, Card, PageHead, Time } from "../ui/parts.js";
import { Loaded, Warnings } from "../ui/states.js";
import { Table } from "../ui/table.js";
import { amending, lifting, undoing } from "./changes.js";
import { Plans } from "./damage.js";
import { Exports, NoticeButton } from "./exports.js";
import { plansIn } from "./report.js";
import { RECORDS_SHOWN, Room, type RoomProps, titleOf } from "./room.js";
import type { Window } from "./window.js";

function Opened({ incident, activity }: { incident: IncidentReport; activity: Activity }): JSX.Element {
  const { may, confirm } = useSession();
  const { id, selector, since, until, strict, status } = incident;
  const own = { since, until, strict };
  const [window, setWindow] = useState<Window>(own);
  const [undone, setUndone] = useState<UndoReport>();
  const isMoved = JSON.stringify(window) !== JSON.stringify(own);
  const assess: RoomProps["assess"] = (options) =>
    call("incidents.amend", { id, ...window, ...options, preview: true });
  const moved = useLoad(async () => (isMoved ? assess({ limit: RECORDS_SHOWN, growth: false }) : incident), window);
  const damage = isMoved ? moved : { ...moved, data: incident, error: undefined, busy: false };
  const stands = status === "standing";
  const actions = isMoved ? (
    <>
      <Button onClick={() => setWindow(own)}>Reset</Button>
      <Button
        kind="primary"
        disabled={moved.busy || !moved.data}
        onClick={() => moved.data && confirm(amending(id, moved.data))}
      >
        Amend…
      </Button>
    </>
  ) : (
    <>
      <Exports load={(limit) => call("incidents.show", { id, limit })} />
      <NoticeButton incident={id} />
      {stands && may("incidents.lift") && <Button onClick={() => confirm(lifting(incident))}>Lift…</Button>}
    </>
  );
  const undo = may("operations.undoIncident") ? (
    <Button onClick={() => confirm(undoing(id, setUndone))}>Undo actions…</Button>
  ) : (
    <span class="muted">Undoing needs an admin, and a server started with --operations.</span>
  );
  return (
    <>
      <PageHead
        title={titleOf(selector, status)}
        note={`${id}, opened by ${incident.by} on ${moment(incident.openedAt)}: ${incident.reason}`}
        actions={actions}
      />
      <Room
        {...{ selector, activity, window, damage, assess }}
        setWindow={stands && may("incidents.amend") ? setWindow : undefined}
        incident={isMoved ? undefined : incident}
      >
        {stands && plansIn(incident) > 0 && <Plans incident={id} actions={undo} />}
        <Warnings of={undone?.failed.map((each) => `${each.id} was not undone: ${each.reason}`) ?? []} />
      </Room>
      <Card title="History" flush>
        <Table
          rows={incident.history}
          columns={[
            ["Time (UTC)", ({ at }) => <Time at={at} />, "muted"],
            ["Change", ({ change }) => <Badge word={change} />],
            ["By", ({ by }) => by],
            ["Reason", ({ reason }) => <span title={reason}>{reason}</span>, "wide"],
            ["Window", windowText, "muted"],
          ]}
        />
      </Card>
    </>
  );
}

export function IncidentRoom({ id }: { id: string }): JSX.Element {
  const loaded = useLoad(async () => {
    const incident = await call("incidents.show", { id, limit: RECORDS_SHOWN });
    return { incident, activity: await call("incidents.activity", incident.selector) };
  });
  return (
    <>
      {!loaded.data && <PageHead title={`Incident ${id}`} />}
      <Loaded from={loaded}>{(data) => <Opened key={data.incident.history.length} {...data} />}</Loaded>
    </>
  );
}
