import type { Request } from "../../api/calls.js";
import type { PolicyDiff } from "../../api/trust.js";
import { speakersOf } from "../../core/attribution.js";
import { type Basis, basisAfterReview, union } from "../../core/basis.js";
import { permit } from "../../core/caller.js";
import { decide, type GateFacts } from "../../core/gate.js";
import { isStatefulResult, marksOf, placeEvent } from "../../core/lineage.js";
import { compilePolicy, parsePolicy } from "../../core/policy.js";
import { SourceBook } from "../../core/sources.js";
import { isEvent, type SourceClass } from "../../core/vocabulary.js";
import { authorityDigestOf } from "../../ledger/digests.js";
import { type DecisionStatement, type Entry, fromRuns, type NodeStatement } from "../../ledger/entries.js";
import { readHead } from "../../store/database.js";
import { type PlacedNode, readNodes } from "../../store/queries/lineage.js";
import { leafPages } from "../../store/queries/tree.js";
import type { Session } from "../../store/session.js";

const EXAMPLES = 5;

/** The classes and bases that every record would have had under other source rules. */
class Rerun {
  private readonly sources: SourceBook;
  private readonly bases: Basis[] = [""];
  private readonly classes: (SourceClass | null)[] = [null];
  private readonly contexts: Basis[] = [""];
  private readonly scopes: string[] = [""];
  /** For each conversation, the basis of all its calls of stateful tools. */
  private readonly statefulCalls: Basis[] = [];
  /** The events that stand for a sub-agent's context, or for all before a reset. */
  private readonly standIns = new Set<number>();

  constructor(sources: SourceBook) {
    this.sources = sources;
  }

  private classOf(
    node: NodeStatement,
    entry: Entry,
    row: PlacedNode | undefined,
  ): { class: SourceClass | null; contextual: boolean } {
    // An erased event has lost the URL that it would be classed by.
    if (node.kind !== "tool" || row?.salt === null)
      return { class: (node.class as SourceClass | undefined) ?? null, contextual: node.contextual };
    const rule = this.sources.classify({
      tool: node.tool as string,
      scope: this.scopes[node.conversation] as string,
      url: row?.url ?? null,
      finalUrl: row?.final_url ?? null,
      revision: node.revision ?? null,
      at: node.at === null ? null : Date.parse(node.at),
      seen: Date.parse(entry.time),
    });
    return placeEvent("tool", marksOf({ marks: node.marks ?? "" }), rule);
  }

  private isStateful({ kind, tool = "", marks = "", conversation }: NodeStatement): boolean {
    if (kind !== "tool") return marks.includes("stateful");
    const keepsState = this.sources.keepsState(tool, this.scopes[conversation] as string);
    return isStatefulResult(tool, marksOf({ marks }), keepsState);
  }

  /** Which earlier calls a result depends on is the policy's to say, so those parents are worked out again. */
  private inherited(node: NodeStatement, stateful: boolean): Basis {
    const isResult = node.kind === "tool";
    const parents = (node.parents ?? []).filter((parent) => !isResult || this.standIns.has(parent));
    const calls = isResult && stateful ? (this.statefulCalls[node.conversation] ?? "") : "";
    return parents.reduce((basis, parent) => union(basis, this.bases[parent] ?? ""), calls);
  }

  take(entry: Entry, rows: ReadonlyMap<number, PlacedNode>): void {
    for (const { id, scope } of entry.conversations ?? []) [this.scopes[id], this.contexts[id]] = [scope, ""];
    for (const node of entry.nodes ?? []) {
      const placed = this.classOf(node, entry, rows.get(node.id));
      const context = node.kind === "reset" ? "" : (this.contexts[node.conversation] ?? "");
      const stateful = placed.contextual && this.isStateful(node);
      const inherited = union(this.inherited(node, stateful), placed.contextual ? context : "");
      const basis = union(inherited, placed.class ?? "");
      [this.bases[node.id], this.classes[node.id]] = [basis, placed.class];
      if (stateful) this.statefulCalls[node.conversation] = union(this.statefulCalls[node.conversation] ?? "", basis);
      if (node.kind === "handoff" || node.kind === "history") this.standIns.add(node.id);
      if (isEvent(node.kind)) this.contexts[node.conversation] = union(context, basis);
    }
    for (const id of fromRuns(entry.change?.held))
      this.bases[id] = basisAfterReview(this.bases[id] ?? "", entry.change?.hold ?? null);
  }

  factsOf({ conversation, quoted, named }: DecisionStatement, recorded: GateFacts, { nodes }: Entry): GateFacts {
    const context = this.contexts[conversation] ?? "";
    if (quoted === undefined) {
      return {
        ...recorded,
        basis: context,
        speakers: named ? speakersOf(named.map((id) => ({ class: this.classes[id] ?? null }))) : context,
      };
    }
    const speaker = this.classes[quoted] ?? null;
    return {
      ...recorded,
      // A learnt fact depends on more than the message that it quotes.
      basis: this.bases[(recorded.learnt && nodes?.at(-1)?.id) || quoted] ?? "",
      speakers: speaker ?? context,
      quote: recorded.quote && speaker !== null,
    };
  }
}

/** Compares verdicts as they would be enforced, so that a policy can be tried out on what observe mode let through. */
export async function diffPolicy({ store, caller }: Session, request: Request<"policy.diff">): Promise<PolicyDiff> {
  permit(caller, undefined);
  const policy = compilePolicy({ ...parsePolicy(request.policy).document, mode: "enforce" });
  const { grants, withdrawals } = await store.rules();
  const rerun = new Rerun(new SourceBook(policy, grants, withdrawals));
  const changes = new Map<string, PolicyDiff["changes"][number]>();
  const { secret } = store.database.meta;
  const byDigest = new Map([...policy.authorities.keys()].map((name) => [authorityDigestOf(secret, name), name]));
  let replayed = 0;
  for await (const page of leafPages(store.reader, 0, (await readHead(store.reader)).size)) {
    const entries = page.map((leaf) => JSON.parse(leaf) as Entry);
    const withUrls = entries.flatMap(({ nodes = [] }) => nodes.filter(({ urls }) => urls).map(({ id }) => id));
    const rows = new Map((await readNodes(store.reader, withUrls)).map((row) => [row.id, row]));
    for (const entry of entries) {
      rerun.take(entry, rows);
      const { decision } = entry;
      if (!decision?.facts || decision.repeats !== undefined) continue;
      replayed++;
      const claimedAuthority = byDigest.get(decision.unlisted ?? "") ?? decision.facts.claimedAuthority;
      const before = decision.observed ?? decision;
      const after = decide(rerun.factsOf(decision, { ...decision.facts, claimedAuthority }, entry), policy);
      if (before.verdict === after.verdict) continue;
      const kind = {
        source: decision.source,
        claimedAuthority,
        from: { verdict: before.verdict, rule: before.rule ?? null },
        to: { verdict: after.verdict, rule: after.rule ?? null },
      };
      const change = changes.get(JSON.stringify(kind)) ?? { ...kind, count: 0, examples: [] };
      if (change.count++ < EXAMPLES) change.examples.push(entry.index);
      changes.set(JSON.stringify(kind), change);
    }
  }
  const sorted = [...changes.values()].sort((a, b) => b.count - a.count);
  return { replayed, changed: sorted.reduce((sum, { count }) => sum + count, 0), changes: sorted };
}
