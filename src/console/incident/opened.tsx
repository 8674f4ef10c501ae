import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Activity, IncidentPreview, IncidentReport } from "../../api/incidents.js";
import { hasCode } from "../../core/errors.js";
import { within } from "../../core/scope.js";
import { call } from "../api.js";
import { moment } from "../format.js";
import { useLoad } from "../load.js";
import { useSession } from "../session.js";
import { Badge, Button, Card, PageHead, Time } from "../ui/parts.js";
import { Loaded, Notice } from "../ui/states.js";
import { Table } from "../ui/table.js";
import { amending, lifting, undoing } from "./changes.js";
import { Exports, NoticeButton } from "./exports.js";
import { type Detail, RECORDS_SHOWN, Room, titleOf } from "./room.js";
import { strictWindowText, type Window } from "./window.js";

interface OpenedProps {
  incident: IncidentReport;
  activity: Activity;
  /** Told that someone else has changed the incident, or with nothing, that this has been seen. */
  onConflict(message?: string): void;
}

function Opened({ incident, activity, onConflict }: OpenedProps): JSX.Element {
  const { may, mayIn, confirm } = useSession();
  const { id, selector, since, until, strict, status, version } = incident;
  const own = { since, until, strict };
  const [window, setWindow] = useState<Window>(own);
  const [isInvalid, setInvalid] = useState(false);
  const isMoved = JSON.stringify(window) !== JSON.stringify(own);
  const assess = async (options: Detail): Promise<IncidentPreview> => {
    try {
      return (await call("incidents.amend", { id, version, ...window, ...options, preview: true })) as IncidentPreview;
    } catch (error) {
      if (hasCode(error, "conflict")) onConflict(error.message);
      throw error;
    }
  };
  const moved = useLoad(async () => (isMoved ? assess({ limit: RECORDS_SHOWN, growth: false }) : undefined), window);
  const damage = isMoved
    ? { ...moved, data: moved.error ? undefined : (moved.data ?? incident) }
    : { ...moved, data: incident, error: undefined, busy: false };
  const stands = status === "standing";
  const reset = (): void => setWindow(own);
  const move = (next: Window): void => {
    onConflict();
    setWindow(next);
  };
  const actions = isMoved ? (
    <>
      <Button onClick={reset}>Reset</Button>
      <Button
        kind="primary"
        disabled={moved.busy || !moved.data || isInvalid}
        onClick={() => moved.data && confirm(amending(incident, moved.data, reset))}
      >
        Amend…
      </Button>
    </>
  ) : (
    <>
      <Exports load={(limit) => call("incidents.show", { id, limit })} />
      <NoticeButton incident={id} />
      {stands && mayIn("incidents.lift", selector.scope) && (
        <Button onClick={() => confirm(lifting(incident))}>Lift…</Button>
      )}
    </>
  );
  const undo = may("operations.undoIncident") ? (
    <Button onClick={() => confirm(undoing(id))}>Undo actions…</Button>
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
      {!stands && (
        <Notice tone="info">
          It has been lifted. The figures are those of the moment before, and the statuses are today's.
        </Notice>
      )}
      <Room
        selector={selector}
        incident={id}
        activity={activity}
        window={window}
        setWindow={stands && mayIn("incidents.amend", selector.scope) ? move : undefined}
        onInvalid={setInvalid}
        damage={damage}
        assess={assess}
        planActions={stands && !isMoved && undo}
      />
      <Card title="History" flush>
        <Table
          rows={incident.history}
          columns={[
            ["Time (UTC)", ({ at }) => <Time at={at} />, "muted"],
            ["Change", ({ change }) => <Badge word={change} />],
            ["By", ({ by }) => by],
            ["Reason", ({ reason }) => <span title={reason}>{reason}</span>, "wide"],
            ["Window", strictWindowText, "muted"],
          ]}
        />
      </Card>
    </>
  );
}

export function IncidentRoom({ id }: { id: string }): JSX.Element {
  const { me } = useSession();
  const loaded = useLoad(async () => {
    const incident = await call("incidents.show", { id, limit: RECORDS_SHOWN });
    // A department may open an incident of the whole company, but may ask only about its own activity.
    const { selector } = incident;
    const own = me.scopes?.find((each) => selector.scope === undefined || within(selector.scope, each));
    return { incident, activity: await call("incidents.activity", { ...selector, scope: own ?? selector.scope }) };
  });
  const [conflict, setConflict] = useState<string>();
  const onConflict = (message?: string): void => {
    setConflict(message);
    if (message) loaded.retry();
  };
  return (
    <>
      <Notice tone="bad">{conflict && `${conflict} It is shown below as it stands.`}</Notice>
      {!loaded.data && <PageHead title={`Incident ${id}`} />}
      <Loaded from={loaded}>
        {(data) => <Opened key={data.incident.version} {...data} onConflict={onConflict} />}
      </Loaded>
    </>
  );
}
