import { addToGroup } from "../core/groups.js";
import { type Fields, isObject } from "../core/objects.js";
import type { Message } from "./message.js";
import { type Located, readingAt } from "./places.js";
import type { Header } from "./threads.js";
import { fieldsOf, invalid, optionalName } from "./values.js";

export interface Decoded extends Located {
  message: Message;
}

/** The messages that belong to one person. */
export interface Share extends Pick<Header, "user" | "speaker" | "partial"> {
  messages: Decoded[];
}

const namedUser = (holder: Fields): unknown => holder.user_id ?? holder.userId ?? holder.user;

export function userOf(holder: Fields): string | undefined {
  const user = namedUser(holder) ?? namedUser(fieldsOf(holder.metadata));
  return optionalName(isObject(user) ? (user.id ?? user) : user, "The user");
}

const isTyped = ({ message }: Decoded): boolean =>
  message.speaker === "user" && message.blocks.some(({ type }) => type === "text");

/** What `read` finds in each message that a person typed. LangChain keeps a message's fields one level down. */
function labels(typed: Decoded[], read: (fields: Fields) => string | undefined): (string | undefined)[] {
  return typed.map(({ value, place }) => {
    const outer = fieldsOf(value);
    return readingAt(place, () => read(outer) ?? read(fieldsOf(outer.kwargs ?? outer.data)));
  });
}

const distinct = (names: (string | undefined)[]): string[] => [...new Set(names)].filter((name) => name !== undefined);

/**
 * Finds whose conversation it is. Where several people speak, each gets their own messages and what answered them, as a
 * conversation that is partial because the model saw the others' too.
 */
export function sharesOf(messages: Decoded[], user: string | undefined): Share[] {
  const typed = messages.filter(isTyped);
  const ids = labels(typed, userOf);
  const hasIds = distinct(ids).length > 0;
  const speakers = hasIds
    ? ids.map((id) => id ?? user)
    : labels(typed, ({ name }) => optionalName(name, 'The message\'s "name"'));
  const [only, second] = distinct(speakers);
  if (second === undefined) return [hasIds ? { user: only, messages } : { user, speaker: only, messages }];

  const speakerOf = new Map(typed.map((each, i) => [each, speakers[i] ?? user]));
  const shares = new Map<string, Decoded[]>();
  let current = only as string;
  for (const each of messages) {
    if (speakerOf.has(each)) current = speakerOf.get(each) ?? readingAt(each.place, refuseNameless);
    addToGroup(shares, current, each);
  }
  return [...shares].map(([speaker, own]) => ({ user: speaker, partial: true, messages: own }));
}

function refuseNameless(): never {
  throw invalid('Several people speak in this conversation, and this message names none. Give it a "user_id".');
}
