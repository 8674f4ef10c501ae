import type { JSX } from "preact";
import { call } from "../api.js";
import { GraphCard } from "../charts/graph.js";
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
  const period = params.period ?? (params.id ? "all time" : "week");
  const room = selector && (
    <a class="button" href={href("incidents", selector as Params)}>
      Open in the incident room
    </a>
  );
  return (
    <>
      <PageHead title="Lineage" note="From a source to the memories and actions that derive from it." actions={room} />
      <SourcePicker page="lineage" params={params} trust={trust.data} verb="Trace">
        <Select label="Over the last" name="period" options={Object.keys(PERIODS)} initial={period} />
      </SourcePicker>
      {selector ? (
        <GraphCard
          key={JSON.stringify(params)}
          title={sourceText(selector)}
          of={{ ...selector, since: PERIODS[period] }}
        />
      ) : (
        <Card title="Pick a tool to trace" flush>
          <Loaded from={trust}>{(data) => <ToolsSeen trust={data} page="lineage" />}</Loaded>
        </Card>
      )}
    </>
  );
}
