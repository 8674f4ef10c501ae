import type { JSX } from "preact";
import { call } from "../api.js";
import { sourceText, windowText } from "../format.js";
import { IncidentRoom } from "../incident/opened.js";
import { PreviewRoom } from "../incident/preview.js";
import { useLoad, usePages } from "../load.js";
import type { Params } from "../route.js";
import { Badge, Card, IdLink, PageHead, Time } from "../ui/parts.js";
import { SourcePicker, selectorIn, ToolsSeen } from "../ui/sources.js";
import { Empty, Loaded, Pager } from "../ui/states.js";
import { Table } from "../ui/table.js";

const PAGE = 20;

function Lobby(): JSX.Element {
  const trust = useLoad(() => call("trust.list", {}));
  const page = usePages((after) => call("incidents.list", { limit: PAGE, after }));
  return (
    <>
      <PageHead
        title="Incidents"
        note="Pick a source to see what revoking it would withdraw. Nothing changes until you confirm."
      />
      <SourcePicker page="incidents" params={{}} trust={trust.data} verb="Preview" />
      <Card title="Opened so far" flush>
        <Loaded from={page}>
          {({ items }) => (
            <Table
              rows={items}
              empty={<Empty title="No incidents">No source has been revoked.</Empty>}
              columns={[
                ["Incident", ({ id }) => <IdLink id={id} />],
                ["Status", ({ status }) => <Badge word={status} />],
                ["Source", ({ selector }) => <code>{sourceText(selector)}</code>],
                ["Reason", ({ reason }) => reason, "wide"],
                ["Window (UTC)", windowText, "muted"],
                ["Opened", ({ openedAt }) => <Time at={openedAt} />, "muted"],
              ]}
            />
          )}
        </Loaded>
        <Pager of={page} />
      </Card>
      <Card title="Tools that agents have used" flush>
        <Loaded from={trust}>{(data) => <ToolsSeen trust={data} page="incidents" />}</Loaded>
      </Card>
    </>
  );
}

export function Incidents({ params }: { params: Params }): JSX.Element {
  const selector = selectorIn(params);
  if (params.incident) return <IncidentRoom key={params.incident} id={params.incident} />;
  return selector ? <PreviewRoom key={JSON.stringify(params)} selector={selector} params={params} /> : <Lobby />;
}
