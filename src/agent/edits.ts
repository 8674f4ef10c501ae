/** What to change in one message of a request. The host's stored history is never touched. */
export interface MessageEdit {
  /** A message of our own, which goes before this one. */
  notice?: { speaker: "user" | "model"; text: string };
  omit?: boolean;
  /** Recalled memories, which go ahead of the user's words. */
  memories?: string;
  /** Takes the place of the message's text. Its results stay, and its files if `keepsFiles`. */
  words?: { text: string; keepsFiles: boolean };
  /** New values for results, by the id of their call. `null` leaves one out. */
  results?: Record<string, unknown>;
  /** The reply's thinking is bound to a request that began otherwise. */
  dropsThinking?: boolean;
}

/** By the message's place in the history. */
export type Edits = Map<number, MessageEdit>;

export function addEdit(edits: Edits, index: number, edit: MessageEdit): void {
  const earlier = edits.get(index);
  const results = edit.results ? { ...earlier?.results, ...edit.results } : earlier?.results;
  edits.set(index, { ...earlier, ...edit, results });
}

/** `undefined` if the result stays as it is. */
export const newResult = ({ results }: MessageEdit, callId: string | undefined): unknown =>
  results && callId !== undefined && Object.hasOwn(results, callId) ? results[callId] : undefined;

/** What a framework must be able to do to its own messages. */
export interface MessageEditor<Message> {
  /** Such a message has no place in the history. */
  isInstruction(message: Message): boolean;
  isUsers(message: Message): boolean;
  create(speaker: "user" | "model", text: string): Message;
  /** A changed copy, or nothing if nothing is left of it. */
  edit(message: Message, edit: MessageEdit): Message | undefined;
}

export function editMessage<Message>(message: Message, edit: MessageEdit, editor: MessageEditor<Message>): Message[] {
  const { notice, omit, memories } = edit;
  const before = notice ? [editor.create(notice.speaker, notice.text)] : [];
  if (omit) return before;
  const apart = memories !== undefined && !editor.isUsers(message);
  if (apart) before.push(editor.create("user", memories));
  const edited = editor.edit(message, apart ? { ...edit, memories: undefined } : edit);
  return edited ? [...before, edited] : before;
}

export function applyEdits<Message>(messages: Message[], edits: Edits, editor: MessageEditor<Message>): Message[] {
  if (edits.size === 0) return messages;
  let index = 0;
  return messages.flatMap((message) => {
    const edit = editor.isInstruction(message) ? undefined : edits.get(index++);
    return edit ? editMessage(message, edit, editor) : [message];
  });
}
