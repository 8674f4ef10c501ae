import type { Request, Results } from "../../api/calls.js";
import type { ModelContext, Shortened } from "../../api/conversation.js";
import type { Ancestor, Context, SeenEvent, Shortening } from "../../core/context.js";
import { formatId } from "../../core/ids.js";
import { hasItem, type Items, namesOfItem } from "../../core/items.js";
import { ResultFields } from "../../core/result-fields.js";
import { storable } from "../../core/text/fold.js";
import { Evidence } from "../../core/text/quote.js";
import type { ConversationState } from "../../store/queries/conversations.js";
import type { Session } from "../../store/session.js";
import type { Transaction } from "../../store/transaction.js";
import { type ConversationRef, conversationRef } from "./conversation-ref.js";
import { addEvent, enter, requireEvent, reshow } from "./events.js";
import { digestItems } from "./layout.js";
import { resultText } from "./prepare.js";

// A shortened result has no text, tool or time of its own. It is an edge from the whole result, which every incident
// and erasure follows, apart from an incident on an item that it lacks.

const NOTICE =
  "[The call succeeded. Some elements of its result were withdrawn, with all text outside the elements, " +
  "because they may come from a source that is no longer trusted. The rest follows.]";

/** The digest of the item for which an incident reaches a result, if it reaches it for no other reason. */
function soleItemOf(tx: Transaction, result: SeenEvent, incident: number): string | undefined {
  if (result.inherited?.revokedBy.includes(incident)) return undefined;
  return tx.rules.incidents.find(({ id }) => id === incident)?.selector.itemDigest;
}

/** What a result passes on to a record that holds only these items of it. */
export function asParentOf(tx: Transaction, result: SeenEvent, items: Items): Ancestor {
  const revokedBy = result.revokedBy.filter((incident) => {
    const item = soleItemOf(tx, result, incident);
    return item === undefined || hasItem(items, item);
  });
  return { id: result.id, basis: result.basis, revokedBy };
}

const isShortenable = (tx: Transaction, event: SeenEvent): boolean =>
  event.revokedBy.length > 0 &&
  event.layout?.item !== undefined &&
  event.revokedBy.every((incident) => soleItemOf(tx, event, incident) !== undefined);

interface Remainder {
  json: string;
  items: string[];
}

function keeping(
  tx: Transaction,
  event: SeenEvent,
  text: string,
  passes: (digests: string[]) => boolean,
): Remainder | undefined {
  const fields = new ResultFields(text, event.layout ?? {}, event.class ?? "");
  return fields.keeping((item) => passes(namesOfItem(item).map(tx.rules.itemDigest)));
}

/** It reads the host's own copy, since the stored text is masked and may have aged out. */
export function remainderOf(tx: Transaction, event: SeenEvent, result: unknown = ""): Remainder | undefined {
  if (!isShortenable(tx, event)) return undefined;
  const revoked = new Set(event.revokedBy.map((incident) => soleItemOf(tx, event, incident)));
  const text = storable(resultText(event.tool as string, result));
  return keeping(tx, event, text, (digests) => !digests.some((digest) => revoked.has(digest)));
}

/** The same items are the same event, in any process. The caller must go on to append a ledger entry. */
export function addShortened(
  tx: Transaction,
  chat: ConversationRef,
  whole: SeenEvent,
  remainder: Remainder,
): Shortened {
  const { context } = tx.conversation(chat.digest) as ConversationState;
  const items = digestItems(tx, remainder.items);
  let event = [...context.shortenings.values()].find((each) => each.whole === whole && each.items === items)?.event;
  if (event && !context.holds(event.id)) reshow(tx, enter(tx, chat), [event]);
  event ??= addEvent(tx, enter(tx, chat), { kind: "shortened" }, { parents: [asParentOf(tx, whole, items)], items });
  return { id: formatId("evt", event.id), notice: NOTICE, json: remainder.json };
}

export function shorten(
  session: Session,
  request: Request<"conversation.shorten">,
): Promise<Results["conversation.shorten"]> {
  const chat = conversationRef(session, request.conversation);
  return session.store.commit({
    conversations: chat.involved,
    run(tx) {
      const whole = requireEvent(tx.conversation(chat.digest), request.event);
      const remainder = remainderOf(tx, whole, request.result);
      if (!remainder) return {};
      const shortened = addShortened(tx, chat, whole, remainder);
      if (tx.unstated) tx.append({ actor: chat.actor, scope: chat.scope, type: "witness" });
      return { shortened };
    },
  });
}

export function describeShortenings(
  tx: Transaction,
  context: Context,
): Pick<ModelContext, "shortenable" | "shortened"> {
  const shortenable = context.sources
    .filter((event) => isShortenable(tx, event))
    .map(({ id, revokedBy }) => ({
      id: formatId("evt", id),
      incidents: revokedBy.map((each) => formatId("inc", each)),
    }));
  const shortened = [...context.shortenings.values()]
    .filter(({ event }) => context.holds(event.id))
    .map(({ event, whole }) => ({ id: formatId("evt", event.id), whole: formatId("evt", whole.id) }));
  return { ...(shortenable.length > 0 && { shortenable }), ...(shortened.length > 0 && { shortened }) };
}

/** The whole result's event, with only the text that the model was shown. */
function asShortened(tx: Transaction, { whole, items }: Shortening): SeenEvent | undefined {
  if (!whole.evidence) return undefined;
  const shown = new Set(items?.split(","));
  const remainder = keeping(tx, whole, whole.evidence.text, (digests) => digests.every((digest) => shown.has(digest)));
  return remainder && { ...whole, evidence: new Evidence(remainder.json, whole.evidence.argsText) };
}

/** The messages and results that can stand behind an argument or a citation. */
export function vouchingSources(tx: Transaction, context: Context): SeenEvent[] {
  const shortened = [...context.shortenings.values()]
    .filter(({ event }) => context.vouches(event))
    .flatMap((shortening) => asShortened(tx, shortening) ?? []);
  return [...shortened, ...context.sources.filter((event) => context.vouches(event))];
}
