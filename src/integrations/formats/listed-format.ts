import { editMessage, type MessageEditor } from "../../agent/edits.js";
import type { Shown } from "../../agent/history.js";
import { matches } from "../../agent/snapshot.js";
import { mapStrings } from "../../agent/strings.js";
import type { MessageChange } from "../../api/turns.js";
import type { Fields } from "../../core/objects.js";
import type { Message } from "../../transcripts/message.js";
import { type DigestedMessages, joinMessages, type TurnFormat } from "./format.js";

interface Layout extends Pick<TurnFormat, "essenceOf"> {
  decode(message: unknown): Message;
  editor: MessageEditor<Fields>;
  /** For a format that gives one reply as several items. */
  replies?: { isPart(item: Fields): boolean; withoutThinking(items: Fields[]): Fields[] };
}

/** The items that make up one message of the history. */
interface Group {
  at: number;
  items: Fields[];
  view: string;
}

/** A change, unless what would be inserted is what is there. */
export const changeAt = (at: number, items: readonly object[], insert: object[]): MessageChange[] =>
  matches(insert, items) ? [] : [{ at, remove: items.length, insert: insert as Fields[] }];

/** A format in which the history is the request's own list of messages. */
export function listedFormat({ decode, editor, replies, essenceOf }: Layout): TurnFormat {
  function groupsIn({ messages, digests }: DigestedMessages): Group[] {
    const groups: Group[] = [];
    let reply: Group | undefined;
    messages.forEach((item, at) => {
      const isPart = replies?.isPart(item) ?? false;
      if (isPart && reply) {
        reply.items.push(item);
        reply.view += digests[at];
        return;
      }
      const group = { at, items: [item], view: digests[at] as string };
      if (!editor.isInstruction(item)) groups.push(group);
      reply = isPart ? group : undefined;
    });
    return groups;
  }

  const shownIn = (groups: readonly Group[]): Shown => ({
    read: decode,
    views: groups.map(({ view }) => view),
    decode: (index) => joinMessages((groups[index] as Group).items.map(decode)),
  });

  const groupEditor: MessageEditor<Fields[]> = {
    isInstruction: () => false,
    isUsers: (items) => items.every(editor.isUsers),
    create: (speaker, text) => [editor.create(speaker, text)],
    edit(items, edit) {
      const kept = edit.dropsThinking && replies ? replies.withoutThinking(items) : items;
      return kept.map((item) => editor.edit(item, edit)).filter((item) => item !== undefined);
    },
  };

  return {
    essenceOf,
    decode: (message) => decode(message),
    history: ({ history }) => shownIn(groupsIn(history)),
    request({ history }) {
      const groups = groupsIn(history);
      const instructions = history.messages
        .filter(editor.isInstruction)
        .map((message) => decode(message).blocks.flatMap((block) => (block.type === "text" ? block.text : [])));
      return {
        shown: { ...shownIn(groups), instructions: instructions.flat() },
        changes(edits, withdraw) {
          const ofHistory = groups.flatMap(({ at, items }, index) => {
            const edit = edits.get(index);
            return edit ? changeAt(at, items, editMessage(items, edit, groupEditor).flat()) : [];
          });
          if (!withdraw) return ofHistory;
          const ofInstructions = history.messages.flatMap((message, at) =>
            editor.isInstruction(message) ? changeAt(at, [message], [mapStrings(message, withdraw) as Fields]) : [],
          );
          return [...ofHistory, ...ofInstructions].sort((a, b) => a.at - b.at);
        },
      };
    },
  };
}
