import type { Request } from "../../api/calls.js";
import type { ErasureReceipt } from "../../api/incidents.js";
import { scopeToChange, sees } from "../../core/caller.js";
import { CustodyError } from "../../core/errors.js";
import { formatId } from "../../core/ids.js";
import { within } from "../../core/scope.js";
import { safeText } from "../../core/text/safe-text.js";
import { isoTime } from "../../core/time.js";
import { isEvent } from "../../core/vocabulary.js";
import { toRuns } from "../../ledger/entries.js";
import type { Reader } from "../../store/database.js";
import * as erasure from "../../store/queries/erasure.js";
import { lastNode, type PlacedNode, readConversations, readNodes } from "../../store/queries/lineage.js";
import { destroyFailureDetails } from "../../store/queries/outbox.js";
import { destroyPlans } from "../../store/queries/plans.js";
import type { Session } from "../../store/session.js";
import { parentsOf } from "../../store/statements.js";
import { ownerOf } from "../conversations/conversation-ref.js";
import { Reach, type Reached } from "../incidents/reach.js";
import { resolveIds } from "../incidents/selection.js";
import { outsideCopies } from "../mirrors/report.js";
import { dropTokensOf } from "../tokens/tokens.js";
import { markUnscrubbed, scrubAfterErasure } from "./scrub.js";

type Input = Request<"memories.erase">;

interface Target {
  reach: Reach;
  /** Absent when single records are erased. */
  filter: erasure.ConversationFilter | undefined;
}

async function walkTarget(session: Session, { id, user, conversation, scope }: Input): Promise<Target> {
  const { store, caller } = session;
  if ((id === undefined) === [user, conversation, scope].every((given) => given === undefined)) {
    throw new CustodyError("invalid-input", "Say what to erase: either an id, or a user, a conversation or a scope.");
  }
  const through = await lastNode(store.reader);
  const reach = new Reach(false, through);
  if (id === undefined) {
    const filter = { owner: user && ownerOf(store, user), name: conversation, scope: scopeToChange(caller, scope) };
    await reach.extend(store.reader, await erasure.readNodesOf(store.reader, filter, through));
    return { reach, filter };
  }
  const named = await readNodes(store.reader, await resolveIds(session, id));
  // The event that a memory quotes holds the same text.
  const quoted = await readNodes(store.reader, named.filter(({ kind }) => kind === "memory").flatMap(parentsOf));
  await reach.extend(store.reader, [...named, ...quoted]);
  return { reach, filter: undefined };
}

const inFilter = ({ owner, name, scope }: erasure.ConversationFilter, node: PlacedNode): boolean =>
  (owner ?? node.owner) === node.owner && (name ?? node.name) === node.name && within(scope ?? node.scope, node.scope);

interface Assessment {
  destroyed: number[];
  /** The conversations that lose records, and those that lose their names too. */
  touched: number[];
  named: number[];
  receipt: ErasureReceipt;
}

async function assess(
  { caller }: Session,
  reader: Reader,
  { reach, filter }: Target,
  deep: boolean,
): Promise<Assessment> {
  const reached = [...reach.nodes];
  const rows = await readConversations(reader, [...new Set(reached.map(([, { conv }]) => conv))]);
  const conversations = new Map(rows.map((row) => [row.id, row]));
  const owners = new Set([
    "",
    ...reached.flatMap(([, { conv, cause }]) => (cause === undefined ? (conversations.get(conv)?.owner ?? []) : [])),
  ]);
  const touched = new Set(rows.filter(({ owner }) => deep || owners.has(owner)).map(({ id }) => id));
  const intactIds = await erasure.readIntact(reader, [...reach.nodes.keys()]);
  const intact = intactIds.map((id) => ({ id, ...(reach.nodes.get(id) as Reached) }));
  const destroyed = intact.filter(({ conv }) => touched.has(conv));
  const spared = intact.filter(({ conv, kind }) => !touched.has(conv) && kind === "memory");
  const named = filter ? await erasure.readNamedConversations(reader, filter) : [];
  const receipt: ErasureReceipt = {
    preview: true,
    entry: null,
    at: null,
    erased: {
      memories: destroyed.filter(({ kind }) => kind === "memory").length,
      events: destroyed.filter(({ kind }) => isEvent(kind)).length,
      plans: destroyed.filter(({ kind }) => kind === "plan").length,
      conversations: named.length,
    },
    revoked: spared.length,
    revokedIds: spared
      .filter(({ conv }) => sees(caller, conversations.get(conv)?.scope))
      .map(({ id }) => formatId("mem", id)),
    scrubbed: false,
    // Those erased earlier count too, so asking again tells what is still owed.
    outside: await outsideCopies(
      reader,
      reached.flatMap(([id, { conv, kind }]) => (kind === "memory" && touched.has(conv) ? id : [])),
    ),
    warnings: destroyed.length + named.length === 0 ? ["Nothing matches, or it has all been erased already."] : [],
  };
  return { destroyed: destroyed.map(({ id }) => id), touched: [...touched], named, receipt };
}

export async function erase(session: Session, request: Input): Promise<ErasureReceipt> {
  const { store, caller } = session;
  const { preview, reason, deep = false } = request;
  if (!preview && reason === undefined)
    throw new CustodyError("invalid-input", "reason: say why this is erased. The reason itself stays in the ledger.");
  const target = await walkTarget(session, request);
  if (preview) return (await assess(session, store.reader, target, deep)).receipt;

  const { reach, filter } = target;
  const receipt = await store.commit({
    alone: true,
    async run(tx) {
      await reach.catchUp(tx, (node) => filter !== undefined && inFilter(filter, node));
      const { destroyed, touched, named, receipt: counts } = await assess(session, tx, target, deep);
      if (destroyed.length + named.length === 0) return counts;
      await erasure.markErased(tx, [...reach.nodes.keys()], reach.taints);
      await erasure.destroyNodes(tx, destroyed);
      await destroyPlans(
        tx,
        destroyed.filter((id) => reach.nodes.get(id)?.kind === "plan"),
      );
      await erasure.destroyEchoes(tx, [...new Set([...touched, ...named])]);
      await erasure.destroyNames(tx, named);
      await destroyFailureDetails(tx);
      if (filter) await dropTokensOf(tx, { ...request, scope: filter.scope });
      tx.newEpoch();
      const change = {
        reason: safeText(reason as string),
        erased: toRuns(destroyed),
        erasedConversations: toRuns(named),
        deep,
      };
      const entry = tx.append({ actor: caller.actor, scope: filter?.scope, type: "erasure", change });
      markUnscrubbed(tx, entry);
      return { ...counts, entry, at: isoTime(tx.now) };
    },
  });
  const { scrubbed, warnings } = await scrubAfterErasure(store, {
    byId: request.id !== undefined,
    entry: receipt.entry,
  });
  return { ...receipt, preview: false, scrubbed, warnings: [...receipt.warnings, ...warnings] };
}
