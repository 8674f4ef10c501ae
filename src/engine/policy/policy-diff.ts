import type { Request } from "../../api/calls.js";
import type { PolicyDiff } from "../../api/trust.js";
import { type Basis, basisAfterReview, union } from "../../core/basis.js";
import { permit } from "../../core/caller.js";
import { decide, type GateFacts, type Ruling } from "../../core/gate.js";
import { isStatefulResult, layoutRule, marksOf, placeEvent } from "../../core/lineage.js";
import { compilePolicy, type Policy, parsePolicy } from "../../core/policy.js";
import { SourceBook } from "../../core/sources.js";
import { isEvent, VERDICTS } from "../../core/vocabulary.js";
import { authorityDigestOf } from "../../ledger/digests.js";
import { type DecisionStatement, type Entry, fromRuns, type NodeStatement } from "../../ledger/entries.js";
import { readHead } from "../../store/database.js";
import { type PlacedNode, readNodes } from "../../store/queries/lineage.js";
import { leafPages } from "../../store/queries/tree.js";
import type { Session } from "../../store/session.js";
import { FieldReplay } from "./field-replay.js";
import { suspensionCounts, suspensionUnder } from "./suspension.js";

const EXAMPLES = 5;

/** The classes and bases that every record would have had under other source rules. */
class Rerun {
  private readonly sources: SourceBook;
  private readonly fields: FieldReplay;
  private readonly bases: Basis[] = [""];
  /** The classes that speak in each event. Null for one that has no class. */
  private readonly classes: (Basis | null)[] = [null];
  /** What each result takes from its context, which a quote of its fields takes too. */
  private readonly inheritedByResult: Basis[] = [];
  private readonly contexts: Basis[] = [""];
  private readonly scopes: string[] = [""];
  /** For each conversation, the basis of all its calls of stateful tools. */
  private readonly statefulCalls: Basis[] = [];
  /** The events that stand for a sub-agent's context, or for all before a reset. */
  private readonly standIns = new Set<number>();

  constructor(sources: SourceBook, fields: FieldReplay) {
    this.fields = fields;
    this.sources = sources;
  }

  private async classOf(
    node: NodeStatement,
    entry: Entry,
    row: PlacedNode | undefined,
  ): Promise<{ class: Basis | null; contextual: boolean }> {
    if (node.kind === "memory") return { class: null, contextual: node.contextual };
    // An erased event has lost the URL that it would be classed by.
    if (node.kind !== "tool" || (node.urls !== undefined && row?.salt === null))
      return { class: node.class ?? null, contextual: node.contextual };
    const rule = this.sources.classify({
      tool: node.tool as string,
      scope: this.scopes[node.conversation] as string,
      url: row?.url ?? null,
      finalUrl: row?.final_url ?? null,
      revision: node.revision ?? null,
      at: node.at === null ? null : Date.parse(node.at),
      seen: Date.parse(entry.time),
    });
    const marks = marksOf({ marks: node.marks ?? "" });
    const placed = placeEvent("tool", marks, rule);
    const byField = layoutRule(marks, rule);
    return row && byField?.fields ? { ...placed, class: await this.fields.read(row, byField) } : placed;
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

  async take(entry: Entry, rows: ReadonlyMap<number, PlacedNode>): Promise<void> {
    for (const { id, scope } of entry.conversations ?? []) [this.scopes[id], this.contexts[id]] = [scope, ""];
    for (const node of entry.nodes ?? []) {
      const placed = await this.classOf(node, entry, rows.get(node.id));
      const context = node.kind === "reset" ? "" : (this.contexts[node.conversation] ?? "");
      const stateful = placed.contextual && this.isStateful(node);
      const inherited = union(this.inherited(node, stateful), placed.contextual ? context : "");
      const basis = union(inherited, placed.class ?? "");
      [this.bases[node.id], this.classes[node.id]] = [basis, placed.class];
      if (node.kind === "tool") this.inheritedByResult[node.id] = inherited;
      if (stateful) this.statefulCalls[node.conversation] = union(this.statefulCalls[node.conversation] ?? "", basis);
      if (node.kind === "handoff" || node.kind === "history") this.standIns.add(node.id);
      if (isEvent(node.kind)) this.contexts[node.conversation] = union(context, basis);
    }
    for (const id of fromRuns(entry.change?.held))
      this.bases[id] = basisAfterReview(this.bases[id] ?? "", entry.change?.hold ?? null);
  }

  private factsOf(
    { conversation, quoted, named }: DecisionStatement,
    recorded: GateFacts,
    { nodes }: Entry,
  ): GateFacts {
    const context = this.contexts[conversation] ?? "";
    if (quoted === undefined) {
      return {
        ...recorded,
        basis: context,
        speakers: named ? named.map((id) => this.classes[id] ?? "").reduce(union, "") : context,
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

  /** Of the parts of a result that hold a quote's words, the one with the best verdict counts, as at the gate. */
  async decide(decision: DecisionStatement, recorded: GateFacts, entry: Entry, policy: Policy): Promise<Ruling> {
    const facts = this.factsOf(decision, recorded, entry);
    const { quoted } = decision;
    if (quoted === undefined || !facts.quote) return decide(facts, policy);
    const memory = entry.nodes?.findLast(({ kind }) => kind === "memory")?.id;
    const [best] = (await this.fields.quoted(quoted, recorded.speakers, memory))
      .map((speakers) => {
        const basis = union(this.inheritedByResult[quoted] ?? "", speakers);
        return { basis, ruling: decide({ ...facts, speakers, basis }, policy) };
      })
      .sort((a, b) => VERDICTS.indexOf(a.ruling.verdict) - VERDICTS.indexOf(b.ruling.verdict));
    if (best && memory !== undefined) this.bases[memory] = best.basis;
    return best?.ruling ?? decide(facts, policy);
  }
}

/** Compares verdicts as they would be enforced, so that a policy can be tried out on what observe mode let through. */
export async function diffPolicy({ store, caller }: Session, request: Request<"policy.diff">): Promise<PolicyDiff> {
  permit(caller, undefined);
  const policy = compilePolicy({ ...parsePolicy(request.policy).document, mode: "enforce" });
  const { grants, withdrawals } = await store.rules();
  const sources = new SourceBook(policy, grants, withdrawals);
  const fields = new FieldReplay(store.reader, policy.trusted);
  const rerun = new Rerun(sources, fields);
  const needsRow = ({ urls, tool = "" }: NodeStatement): boolean => urls !== undefined || sources.hasFields(tool);
  const changes = new Map<string, PolicyDiff["changes"][number]>();
  const { secret } = store.database.meta;
  const byDigest = new Map([...policy.authorities.keys()].map((name) => [authorityDigestOf(secret, name), name]));
  let replayed = 0;
  for await (const page of leafPages(store.reader, 0, (await readHead(store.reader)).size)) {
    const entries = page.map((leaf) => JSON.parse(leaf) as Entry);
    const wanted = entries.flatMap(({ nodes = [] }) => nodes.filter(needsRow).map(({ id }) => id));
    const rows = new Map((await readNodes(store.reader, wanted)).map((row) => [row.id, row]));
    for (const entry of entries) {
      await rerun.take(entry, rows);
      const { decision } = entry;
      if (!decision?.facts || decision.repeats !== undefined) continue;
      replayed++;
      const claimedAuthority = byDigest.get(decision.unlisted ?? "") ?? decision.facts.claimedAuthority;
      const before = decision.observed ?? decision;
      const after = await rerun.decide(decision, { ...decision.facts, claimedAuthority }, entry, policy);
      const wasProvisional = before.verdict === "ALLOW" && entry.nodes?.at(-1)?.memory?.hold === "provisional";
      const isProvisional = after.verdict === "ALLOW" && after.hold === "provisional";
      if (before.verdict === after.verdict && wasProvisional === isProvisional) continue;
      const kind = {
        source: decision.source,
        claimedAuthority,
        from: { verdict: before.verdict, rule: before.rule ?? null, ...(wasProvisional && { provisional: true }) },
        to: { verdict: after.verdict, rule: after.rule ?? null, ...(isProvisional && { provisional: true }) },
      };
      const change = changes.get(JSON.stringify(kind)) ?? { ...kind, count: 0, examples: [] };
      if (change.count++ < EXAMPLES) change.examples.push(entry.index);
      changes.set(JSON.stringify(kind), change);
    }
  }
  const sorted = [...changes.values()].sort((a, b) => b.count - a.count);
  const changed = sorted.reduce((sum, { count }) => sum + count, 0);
  const suspension = suspensionCounts(await suspensionUnder(store.reader, policy));
  return { replayed, changed, changes: sorted, ...suspension, ...(fields.unread > 0 && { unread: fields.unread }) };
}
