import { fold } from "../../core/text/fold.js";
import { fingerprintsOf, PRIVATE, withoutRepeats } from "../../core/text/private.js";
import { contains, mayOccur } from "../../core/text/quote.js";
import type { Transaction } from "../../store/transaction.js";
import type { ConversationRef } from "./conversation-ref.js";

/** Takes private text out of a text. */
export type Hide = (text: string) => string;

/** What a user's message keeps of its private passages. It has no arguments, so these are stored in their place. */
export const fingerprintText = (chat: ConversationRef, passages: readonly string[]): string | null =>
  passages.length === 0 ? null : JSON.stringify(fingerprintsOf(passages, chat.owner));

/**
 * Hides what repeats the private text of a conversation or its caller. `undefined` if there is none.
 * `more` are the fingerprints of messages that the contexts lack.
 */
export function repeatHider(tx: Transaction, chat: ConversationRef, more: readonly number[] = []): Hide | undefined {
  const contexts = chat.involved.flatMap((digest) => tx.conversation(digest)?.context ?? []);
  const sets = [...contexts.map((context) => context.privateWords), new Set(more)].filter(({ size }) => size > 0);
  if (sets.length === 0) return undefined;
  const said = contexts.flatMap(({ index }) => index.groups.filter(({ first }) => first.kind === "user"));
  function isSaid(folded: string): boolean {
    for (const group of said)
      for (const { evidence } of group.candidates(tx.rules.policy.trusted, (filter) => mayOccur(filter, { folded })))
        if (evidence && contains(evidence, folded)) return true;
    return false;
  }
  const answers = new Map<string, boolean>();
  function isPublic(word: string): boolean {
    const answer = answers.get(word) ?? isSaid(fold(word));
    answers.set(word, answer);
    return answer;
  }
  const has = (fingerprint: number): boolean => sets.some((set) => set.has(fingerprint));
  return (text) => withoutRepeats(text, { seed: chat.owner, has, isPublic });
}

/** Rules and incidents go by a URL's origin, so only its path is changed. */
const hideInPath = (url: string | null | undefined, hide: Hide): string | undefined =>
  url?.replace(/^(.*?\/\/[^/]*)(.*)/, (_, origin, path) => origin + hide(path).replaceAll(PRIVATE, "-"));

interface Texts {
  kind: string;
  text: string;
  args?: string | null;
  url?: string | null;
  final_url?: string | null;
}

/** An event as it may be stored. What a user says in the open stands. */
export function hideIn<Event extends Texts>(event: Event, hide: Hide | undefined): Event {
  if (!hide || (event.kind !== "tool" && event.kind !== "model")) return event;
  const { text, args, url, final_url } = event;
  const urls = { url: hideInPath(url, hide), final_url: hideInPath(final_url, hide) };
  return { ...event, ...urls, text: hide(text), args: args && hide(args) };
}
