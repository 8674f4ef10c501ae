import type { LineageNode, MemoryExplanation, RecordedDecision, Refusal, Why } from "../../api/memories.js";
import { describeChange } from "../../core/versions.js";
import { isQuote } from "../../core/vocabulary.js";
import { clip, facts, indent, section, table, when } from "../format.js";
import { inline } from "../terminal.js";

const TEXT_SHOWN = 2000;

function nodeLine(node: LineageNode, above: LineageNode | undefined): string {
  const what = node.content === undefined ? [node.kind, node.tool, node.url] : [`"${clip(node.content, 72)}"`];
  const details = [
    node.class !== node.kind && node.class,
    node.folded && "a user's, folded",
    node.fields && `with fields of class ${[...new Set(Object.values(node.fields))].join(" and ")}`,
    node.scope !== above?.scope && (node.scope ?? "another scope"),
    node.at !== null && when(node.at),
  ].filter(Boolean);
  const parts = [
    node.id,
    what.filter(Boolean).join(" "),
    details.length > 0 && `(${details.join(", ")})`,
    node.incidents.length > 0 && `✗ ${node.incidents.join(", ")}`,
  ];
  return inline(parts.filter(Boolean).join("  "));
}

/** A record, and under it what it depends on. */
export function lineageTree(node: LineageNode, above?: LineageNode): string[] {
  const branches = node.from.map((each) => lineageTree(each, node));
  if (node.more) branches.push([`… more: custody why ${node.id}`]);
  const drawn = branches.flatMap((lines, index) => {
    const [first, rest] = index === branches.length - 1 ? ["└─ ", "   "] : ["├─ ", "│  "];
    return lines.map((line, row) => (row === 0 ? first : rest) + line);
  });
  return [nodeLine(node, above), ...drawn];
}

function decisionFacts(decision: RecordedDecision, reason = decision.reason): Parameters<typeof facts>[0] {
  const { verdict, rule, entry, at, actor, claimedAuthority, authorityRule, basis, policy } = decision;
  const accepted = authorityRule && `, which only ${authorityRule.from.join(" or ") || "a reviewer"} may establish`;
  return [
    ["Decision", `${verdict}${rule ? ` ${rule}` : ""}  (entry ${entry}, ${when(at)}, by ${actor})`],
    ["Reason", rule !== null && reason],
    ["Claimed", claimedAuthority !== "note" && claimedAuthority && claimedAuthority + (accepted ?? "")],
    ["Basis", basis.join(", ")],
    ["Policy", policy.slice(0, 12)],
  ];
}

export function explanation({
  memory,
  item,
  summary,
  decision,
  ruling,
  selfReport,
  lineage,
  messages,
  history,
}: MemoryExplanation): string[] {
  const ownWords = messages ? "a learnt fact" : "the model's own words";
  const quotes = messages?.flatMap(({ id, at, quotes }) => quotes.map((quote) => [id, when(at), `"${quote}"`]));
  const audience = memory.user === null ? "" : `, ${memory.shared ? "shared by" : "private to"} ${memory.user}`;
  const values =
    history.length > 1 ? history.map(({ id, status, at, content }) => [id, status, when(at), content]) : [];
  return [
    `${memory.id}  ${inline(summary)}`,
    ...facts([
      ["Text", clip(memory.content, TEXT_SHOWN)],
      ["Origin", `${memory.origin}: ${isQuote(memory.origin) ? `a quote of ${memory.source}` : ownWords}`],
      ["Item", item],
      ["Scope", memory.scope + audience],
      ["Written in", [memory.conversation, memory.agent].filter(Boolean).join(", by ")],
      ["Key", memory.key],
      ["Expires", memory.expires && when(memory.expires)],
      ["Metadata", memory.metadata && clip(JSON.stringify(memory.metadata), TEXT_SHOWN)],
      ["Standing", memory.standing && "it applies in every conversation"],
      ...decisionFacts(decision),
      ["Review", ruling && describeChange(ruling)],
      ["Self-report", selfReport !== undefined && clip(JSON.stringify(selfReport), TEXT_SHOWN)],
    ]),
    ...indent(section("Quotes", table([], quotes ?? []))),
    ...indent(section("Lineage", lineageTree(lineage))),
    ...indent(section(memory.key ? "Values under its key" : "Repeats and replacements", table([], values))),
  ];
}

const refusal = (denied: Refusal): string[] => [
  `Not remembered: denied under the rule ${denied.rule}.`,
  ...facts([
    ["Source", denied.source],
    ["URL", denied.url],
    ["Scope", denied.scope],
    ...decisionFacts(denied, denied.summary),
  ]),
  ...indent(section("It quoted", denied.lineage ? lineageTree(denied.lineage) : [])),
];

export function whyLines({ summary, memories, refusals, lineage }: Why): string[] {
  const blocks = [...memories.map(explanation), ...refusals.map(refusal)];
  // A single block opens with the summary.
  if (blocks.length !== 1)
    blocks.unshift([inline(summary), ...section("Lineage", lineage ? lineageTree(lineage) : [])]);
  return blocks.flatMap((lines, index) => (index === 0 ? lines : ["", ...lines]));
}
