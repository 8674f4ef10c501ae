import { Context } from "../../core/context.js";
import { parseFingerprints } from "../../core/text/private.js";
import { commitment } from "../../ledger/digests.js";
import { readHistory } from "../../store/queries/conversations.js";
import { markRestated, raiseEvidenceVersion } from "../../store/queries/evidence.js";
import { readNodes } from "../../store/queries/lineage.js";
import { eventContent } from "../../store/statements.js";
import { evidence } from "../../store/tables.js";
import type { Transaction } from "../../store/transaction.js";
import type { ConversationRef } from "./conversation-ref.js";
import type { Prepared } from "./prepare.js";
import { hideIn, repeatHider } from "./private-words.js";

/**
 * Stores again the text of known events that has aged out. A host that sends them shows them to its model, which may
 * want to quote them. Nothing else about them changes.
 */
export async function restoreEvidence(
  tx: Transaction,
  chat: ConversationRef,
  events: readonly Prepared[],
): Promise<void> {
  const state = tx.conversation(chat.digest);
  if (!state) return;
  const resent = new Map<number, Prepared>();
  for (const event of events) {
    const known = event.event_digest ? state.context.identified.get(event.event_digest) : undefined;
    if (known?.lost !== "aged" || known.kind !== event.kind) continue;
    // A host lists a message's documents in one turn only, and they must not come back as the user's words.
    if (state.context.parts.documentsOf(known).length === 0) resent.set(known.id, event);
  }
  if (resent.size === 0) return;

  const fingerprints = events.flatMap(({ kind, args }) => (kind === "user" ? parseFingerprints(args) : []));
  const hide = repeatHider(tx, chat, fingerprints);
  // An equal event may have the keys of its JSON in another order, so the ledger commits to the text anew.
  const restated = (await readNodes(tx, [...resent.keys()])).map(({ id, salt }) => {
    const { text, args = null } = hideIn(resent.get(id) as Prepared, hide);
    tx.insert(evidence, { id, body: text, args, kept_since: tx.now });
    return { content: commitment(salt as string, eventContent(text, args)), id };
  });
  await markRestated(tx, [...resent.keys()]);
  await raiseEvidenceVersion(tx, [state.row.id]);
  tx.append({ actor: chat.actor, change: { restated }, scope: chat.scope, type: "evidence-restored" });
  state.row.evidence_version++;
  state.context = new Context();
  await readHistory(tx, state);
}
