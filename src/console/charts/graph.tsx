import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { GraphInput, LineageGraph } from "../../api/incidents.js";
import { counted } from "../../core/wording.js";
import { call } from "../api.js";
import { Count, type Counted, useOpenCount } from "../counts/counted.js";
import { figure, memories } from "../format.js";
import { useLoad } from "../load.js";
import { Button, Card, Choice, Legend, pageOf, type Tone, toneOf } from "../ui/parts.js";
import { Empty, Loaded } from "../ui/states.js";
import { type Drawing, type GraphNode, isFold, layOut, UNTRACED } from "./graph-layout.js";
import { useWidth } from "./scale.js";

/** Below this the text cannot be read, so the drawing scrolls instead. */
const SMALLEST_FIT = 0.75;
const ZOOM_STEP = 1.25;
const UNFOLDED = 60;

const toneOfNode = (node: GraphNode): Tone => (node.kind === "plan" ? "info" : toneOf(node.status));

function textOf(node: GraphNode): [main: string, detail?: string] {
  if (node.kind === "source") return [node.label, counted(node.count, "event")];
  if (!isFold(node)) return node.kind === "plan" ? [node.label, "action"] : [node.label || "(erased)"];
  return node.kind === "plan" ? [counted(node.count, "action")] : [memories(node.count), node.status];
}

/** A node with all that it comes from and leads to. */
function kinOf(id: string, edges: Drawing["edges"]): Set<string> {
  const [earlier, later] = [new Set([id]), new Set([id])];
  for (const each of earlier) for (const { from, to } of edges) if (to === each) earlier.add(from);
  for (const each of later) for (const { from, to } of edges) if (from === each) later.add(to);
  return new Set([...earlier, ...later]);
}

/** A graph, with what it was drawn from. The next one may be on its way. */
interface Drawn {
  graph: LineageGraph;
  input: GraphInput;
}

const countOf = (input: GraphInput, title: string, nodes: GraphNode[]): Counted => ({
  title,
  shown: nodes.reduce((sum, { count }) => sum + count, 0),
  input: { ...input, nodes: nodes.map(({ id }) => id) },
});

function Picture({ graph, input, zoom }: Drawn & { zoom: number }): JSX.Element {
  const open = useOpenCount();
  const recordsIn = (scope: string): GraphNode[] =>
    graph.nodes.filter((node) => node.scope === scope && node.kind !== "source");
  const [box, room] = useWidth();
  const { width, height, groups, nodes, edges, omitted } = useMemo(() => layOut(graph), [graph]);
  const [pointed, point] = useState<string>();
  const kin = pointed === undefined ? undefined : kinOf(pointed, edges);
  const traced = (...ids: string[]): string => (kin && ids.every((id) => kin.has(id)) ? "traced" : "");
  const scale = zoom * Math.max(SMALLEST_FIT, Math.min(1.1, (room - 2) / width));
  const tones = new Map(graph.nodes.map((node) => [node.id, toneOfNode(node)]));
  const heaviest = Math.max(2, ...edges.map(({ count }) => count));
  return (
    <>
      <div ref={box} class="graph">
        <svg
          width={width * scale}
          height={height * scale}
          viewBox={`0 0 ${width} ${height}`}
          aria-label="Lineage graph"
        >
          {groups.map(({ scope, records, ...frame }) => (
            <g key={scope} class="group">
              <rect {...frame} rx={10} />
              <foreignObject {...frame} height={30}>
                <div>
                  <span>{scope ?? "Outside your scopes"}</span>
                  {scope === null ? (
                    figure(records)
                  ) : (
                    <Count {...countOf(input, `Reached in ${scope}`, recordsIn(scope))} />
                  )}
                </div>
              </foreignObject>
            </g>
          ))}
          {edges.map(({ from, to, path, count }) => (
            <path
              key={`${from}\n${to}`}
              class={`edge ${tones.get(to)} ${traced(from, to)}`}
              d={path}
              stroke-width={1.25 + (3 * Math.log(count)) / Math.log(Math.max(heaviest, 20))}
            />
          ))}
          {nodes.map(({ node, ...frame }) => {
            const [main, detail] = textOf(node);
            const look = {
              class: `node ${node.kind} ${toneOfNode(node)} ${traced(node.id)}`,
              title: [main, node.status, node.scope].filter(Boolean).join("\n"),
              onPointerEnter: () => point(node.id),
              onPointerLeave: () => point(undefined),
              onFocus: () => point(node.id),
              onBlur: () => point(undefined),
            };
            const text = (
              <>
                {detail || isFold(node) ? <strong>{main}</strong> : <span>{main}</span>}
                {detail ? <small>{detail}</small> : <small class="unseen">{node.status}</small>}
              </>
            );
            const title = `${[main, detail].filter(Boolean).join(", ")} in ${node.scope}`;
            return (
              <foreignObject key={node.id} {...frame}>
                {node.scope === null ? (
                  <div {...look}>{text}</div>
                ) : node.kind === "source" || isFold(node) ? (
                  <button type="button" {...look} onClick={() => open(countOf(input, title, [node]))}>
                    {text}
                  </button>
                ) : (
                  <a {...look} href={pageOf(node.id)}>
                    {text}
                  </a>
                )}
              </foreignObject>
            );
          })}
        </svg>
      </div>
      {omitted > 0 && <p class="pager muted">{counted(omitted, "lighter link")} not drawn.</p>}
    </>
  );
}

export function GraphCard({ of, title }: { of: GraphInput; title: string }): JSX.Element {
  const [foldAbove, setFoldAbove] = useState(UNFOLDED);
  const [zoom, setZoom] = useState(1);
  const input = { ...of, foldAbove };
  const drawn = useLoad(async (): Promise<Drawn> => ({ graph: await call("incidents.graph", input), input }), input);
  const actions = (
    <>
      <Legend of={{ Live: "good", Quarantined: "warn", Revoked: "bad", Superseded: "plain", Action: "info" }} />
      <Choice
        label="Detail"
        options={[
          [UNFOLDED, "Records"],
          [0, "Folded"],
        ]}
        value={foldAbove}
        onChange={setFoldAbove}
      />
      <Button
        kind="quiet"
        icon="minus"
        label="Zoom out"
        disabled={zoom < 0.4}
        onClick={() => setZoom(zoom / ZOOM_STEP)}
      />
      <Button kind="quiet" icon="plus" label="Zoom in" disabled={zoom > 2} onClick={() => setZoom(zoom * ZOOM_STEP)} />
    </>
  );
  const untraced = drawn.data?.graph.nodes.find(({ id }) => id === UNTRACED);
  const note =
    drawn.data && untraced ? (
      <>
        Newest events only: <Count {...countOf(drawn.data.input, "Older events", [untraced])} /> older ones are not
        drawn
      </>
    ) : (
      drawn.data?.graph.folded && foldAbove > 0 && `Folded: over ${UNFOLDED} records`
    );
  return (
    <Card title={title} note={note} actions={actions} flush>
      <Loaded from={drawn}>
        {(data) =>
          data.graph.nodes.length > 0 ? (
            <Picture {...data} zoom={zoom} />
          ) : (
            <Empty title="Nothing to draw">No record matches this source in this window.</Empty>
          )
        }
      </Loaded>
    </Card>
  );
}
