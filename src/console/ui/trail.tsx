import type { JSX } from "preact";
import type { LineageNode } from "../../api/memories.js";
import { href } from "../route.js";
import { useSession } from "../session.js";
import { Badge, IdLink, Time } from "./parts.js";

const KINDS: Record<LineageNode["kind"], string> = {
  memory: "Memory",
  plan: "Plan",
  tool: "Tool result",
  user: "User message",
  system: "System prompt",
  model: "Model text",
  recall: "Recall",
  handoff: "Handoff",
  history: "Everything before a reset",
  reset: "What a reset kept",
  reshown: "Dropped events, shown again",
  shortened: "A result, without some items",
  gap: "Unwitnessed context",
};
const INDENTED = 8;

function Step({ node, depth }: { node: LineageNode; depth: number }): JSX.Element {
  const { may } = useSession();
  return (
    <li>
      <div class={`step ${node.incidents.length > 0 ? "bad" : node.kind === "tool" ? "info" : "plain"}`}>
        <div class="row">
          <strong>{KINDS[node.kind]}</strong>
          {node.kind === "memory" || node.kind === "plan" ? <IdLink id={node.id} /> : null}
          {node.tool &&
            (may("incidents.preview") ? (
              <a class="mono" href={href("incidents", { tool: node.tool })} title="Open in the incident room">
                {node.tool}
              </a>
            ) : (
              <code>{node.tool}</code>
            ))}
          {node.class && node.kind === "tool" && <Badge word={node.class} />}
          {node.incidents.map((incident) => (
            <Badge key={incident} word={incident} tone="bad" />
          ))}
        </div>
        {depth > 0 && node.content && <p>{node.content}</p>}
        {node.fields && (
          <p class="muted">
            Fields with a class of their own:{" "}
            {Object.entries(node.fields)
              .map(([path, given]) => `${path} (${given})`)
              .join(", ")}
          </p>
        )}
        {node.item && <p class="muted">Items by {node.item}</p>}
        <small class="muted">
          {[node.scope ?? "Outside your scopes", node.url].filter(Boolean).join(" · ")}
          {node.at && " · "}
          {node.at && <Time at={node.at} />}
          {node.more && " · depends on more than is shown"}
        </small>
      </div>
      {node.from.length > 0 && (
        <ul class={depth < INDENTED ? "indented" : undefined}>
          {node.from.map((each) => (
            <Step key={each.id} node={each} depth={depth + 1} />
          ))}
        </ul>
      )}
    </li>
  );
}

/** A record, and beneath it what it depends on. */
export const Trail = ({ node }: { node: LineageNode }): JSX.Element => (
  <ul class="trail">
    <Step node={node} depth={0} />
  </ul>
);
