import type { JSX } from "preact";
import { call } from "../api.js";
import { GraphCard } from "../charts/graph.js";
import { OpenableCounts } from "../counts/counted.js";
import { sourceText } from "../format.js";
import { useLoad } from "../load.js";
import { href, type Params } from "../route.js";
import { Select } from "../ui/form.js";
import { Card, PageHead } from "../ui/parts.js";
import { SourcePicker, selectorIn, ToolsSeen } from "../ui/sources.js";
import { Loaded } from "../ui/states.js";

const PERIODS: Record<string, string> = { day: "1d", week: "7d", month: "30d", "all time": "always" };

export function Lineage({ params }: { params: Params }): JSX.Element {
  const trust = useLoad(() => call("trust.list", {}));
  const selector = selectorIn(params);
  const period = params.since ?? params.period ?? (params.id ? "all time" : "week");
  // Any other period in the address is a time, for the server to read or refuse.
  const since = Object.hasOwn(PERIODS, period) ? PERIODS[period] : period;
  const room = selector && (
    <a class="button" href={href("incidents", { ...(selector as Params), since })}>
      Open in the incident room
    </a>
  );
  return (
    <>
      <PageHead title="Lineage" note="From a source to the memories and actions that derive from it." actions={room} />
      <SourcePicker page="lineage" params={params} trust={trust.data} verb="Trace">
        <Select
          label="Over the last"
          name="period"
          options={[...new Set([...Object.keys(PERIODS), period])]}
          initial={period}
        />
      </SourcePicker>
      {selector ? (
        <OpenableCounts key={JSON.stringify(params)}>
          <GraphCard title={sourceText(selector)} of={{ ...selector, since }} />
        </OpenableCounts>
      ) : (
        <Card title="Pick a tool to trace" flush>
          <Loaded from={trust}>{(data) => <ToolsSeen trust={data} page="lineage" />}</Loaded>
        </Card>
      )}
    </>
  );
}
