import { type Edits, editMessage, type MessageEdit, type MessageEditor, newResult } from "../../agent/edits.js";
import { matches } from "../../agent/snapshot.js";
import { addToGroup } from "../../core/groups.js";
import { isObject } from "../../core/objects.js";
import { compactionTexts, decodeAdk } from "../../transcripts/formats/adk.js";
import type { Message } from "../../transcripts/message.js";
import { fieldsOf } from "../../transcripts/values.js";
import { creditedTo, delegates, originalOf } from "./adk-events.js";
import type { AdkEvent, Content, Part } from "./adk-parts.js";
import { holdsRetellings, isPreamble, mayRetell, type Retelling, readRetelling, retoldKey } from "./adk-retelling.js";

/** What Python's ADK adds to the contents in its own words. */
const OWN_LINES = new Set<unknown>([
  "Important: You will not receive any user replies or clarifications. Complete the task using only the information provided above.",
  "Handle the requests as specified in the System Instruction.",
  "Continue processing previous requests as instructed. Exit or provide a summary if no more outputs are needed.",
]);

/** Whether a part that comes from no event could have steered the model. */
export const isForeign = ({ text, functionCall }: Part): boolean => !OWN_LINES.has(text) && !functionCall;

export const asForeign = (parts: Part[]): Message =>
  creditedTo("injected-text", decodeAdk({ author: "user", role: "user", parts }));

/** A part of a session's event. */
interface Source {
  index: number;
  part: Part;
  /** Set for another agent's part, which the request holds as the user's text. */
  retelling?: Retelling;
}

interface Matched {
  /** By the part of the request. */
  sources: Map<Part, Source>;
  present: Set<number>;
}

const keyOf = ({ text, functionCall, functionResponse }: Part): string =>
  text ?? functionCall?.name ?? functionResponse?.name ?? "";

/** ADK strips the ids that it gave to calls. */
function isSame(sent: Part, stored: Part): boolean {
  if (stored.text !== undefined) return sent.text !== undefined && !sent.thought === !stored.thought;
  if (stored.functionCall) return !!sent.functionCall && matches(sent.functionCall.args, stored.functionCall.args);
  if (!stored.functionResponse) return matches(sent, stored);
  return !!sent.functionResponse && matches(sent.functionResponse.response, stored.functionResponse.response);
}

const isSameUse = (sent: Part, stored: Part): boolean =>
  Boolean((sent.functionCall && stored.functionCall) || (sent.functionResponse && stored.functionResponse));

/** The parts of a session's events, from which each part of a request takes the last one that it can be. */
class Candidates {
  readonly #asTheyAre = new Map<string, Source[]>();
  readonly #retold = new Map<string, Source[]>();
  readonly #calls: Source[] = [];

  constructor(events: readonly AdkEvent[], agent: string | undefined) {
    events.forEach((event, place) => {
      const index = originalOf(events, place);
      const summary = compactionTexts(fieldsOf(event));
      // JavaScript's ADK gives a summary a heading.
      const summaryParts = summary?.flatMap((text) => [{ text }, { text: `[Previous Context Summary]:\n${text}` }]);
      const { author = agent } = event;
      const parts: Part[] = summaryParts ?? event.content?.parts ?? [];
      for (const part of parts) {
        if (part.functionCall) this.#calls.push({ index, part });
        const isOwn = summary !== undefined || author === agent;
        const key = isOwn ? undefined : retoldKey(author ?? "", part);
        if (key !== undefined) addToGroup(this.#retold, key, { index, part });
        if (key === undefined || part.thought || author === "user")
          addToGroup(this.#asTheyAre, keyOf(part), { index, part });
      }
    });
  }

  take(sent: Part): Source | undefined {
    const alike = this.#asTheyAre.get(keyOf(sent)) ?? [];
    const exact = alike.findLastIndex(({ part }) => isSame(sent, part));
    // A request processor may have shortened a call or a result, which must still go if its event does.
    const place = exact >= 0 ? exact : alike.findLastIndex(({ part }) => isSameUse(sent, part));
    return place < 0 ? this.#callBehind(sent) : alike.splice(place, 1)[0];
  }

  /** Python's ADK gives an agent its task as the user's text: the JSON of the call that delegated it. */
  #callBehind({ text }: Part): Source | undefined {
    return text?.startsWith("{") ? this.#calls.findLast(({ part }) => delegates(part, text)) : undefined;
  }

  takeRetold(sent: Part): Source | undefined {
    const retelling = readRetelling(sent);
    const alike = retelling && this.#retold.get(retelling.key);
    if (!retelling || !alike?.length) return undefined;
    const place = alike.length === 1 ? 0 : alike.findLastIndex(({ part }) => mayRetell(retelling, part));
    return { ...(alike.splice(place, 1)[0] as Source), retelling };
  }
}

/** ADK builds a request from the session: it drops, merges, moves and retells events. This finds the event of each part. */
export class RequestContents {
  readonly #contents: readonly Content[];
  readonly #events: readonly AdkEvent[];
  readonly #agent: string | undefined;
  #matched: Matched | undefined;

  constructor(contents: readonly Content[], events: readonly AdkEvent[], agent: string | undefined) {
    this.#contents = contents;
    this.#events = events;
    this.#agent = agent;
  }

  isAbsent(index: number): boolean {
    return !this.#match().present.has(index);
  }

  /** The parts that come from no event, such as the artifacts that a tool loads. */
  foreignParts(): Part[] {
    const { sources } = this.#match();
    return this.#contents.flatMap(({ parts = [] }) =>
      parts.filter((part) => !sources.has(part) && !isPreamble(part) && isForeign(part)),
    );
  }

  /** For each content, what takes its place. Those that change are copies, so no edit enters the session. */
  edited(edits: Edits): Content[][] {
    if (edits.size === 0) return this.#contents.map((content) => [content]);
    const { sources } = this.#match();
    const begun = new Set<number>();
    const editor: MessageEditor<Content> = {
      isInstruction: () => false,
      isUsers: ({ role }) => role === "user",
      create: (role, text) => ({ role, parts: [{ text }] }),
      edit(content, { memories }) {
        const parts = (content.parts ?? []).flatMap((part) => {
          const source = sources.get(part);
          const edit = source && edits.get(source.index);
          return edit ? editPart(part, source, edit) : [part];
        });
        const words = eventsIn(content).flatMap((index) => edits.get(index)?.words?.text ?? []);
        const added = [memories, ...words].flatMap((text) => (text ? { text } : []));
        const isEmpty = added.length === 0 && parts.every((part) => !sources.has(part) && isPreamble(part));
        return isEmpty ? undefined : { ...content, parts: [...added, ...parts] };
      },
    };
    const eventsIn = ({ parts = [] }: Content): number[] => [
      ...new Set(parts.flatMap((part) => sources.get(part)?.index ?? [])),
    ];
    return this.#contents.map((content) => {
      const edited = eventsIn(content).filter((index) => edits.has(index));
      if (edited.length === 0) return [content];
      const own = edited.filter((index) => !begun.has(index)).map((index) => edits.get(index) as MessageEdit);
      for (const index of edited) begun.add(index);
      const notice = own.find((edit) => edit.notice)?.notice;
      return editMessage(content, { notice, memories: own.find((edit) => edit.memories)?.memories }, editor);
    });
  }

  /** From the end, because a request that leaves out events leaves out the oldest. */
  #match(): Matched {
    if (this.#matched) return this.#matched;
    const candidates = new Candidates(this.#events, this.#agent);
    const sources = new Map<Part, Source>();
    for (const content of this.#contents.toReversed()) {
      const retells = holdsRetellings(content);
      for (const part of content.parts?.toReversed() ?? []) {
        const found = (retells ? candidates.takeRetold(part) : undefined) ?? candidates.take(part);
        if (found) sources.set(part, found);
      }
    }
    this.#matched = { sources, present: new Set([...sources.values()].map(({ index }) => index)) };
    return this.#matched;
  }
}

/** Gemini needs the signature on a call, and binds it to nothing before, so that stays. */
function editPart(sent: Part, { part, retelling }: Source, edit: MessageEdit): Part[] {
  if (edit.omit || (edit.dropsThinking && part.thought)) return [];
  if (!part.functionResponse) return edit.words && (part.text !== undefined || !edit.words.keepsFiles) ? [] : [sent];
  const value = newResult(edit, part.functionResponse.id);
  if (value === undefined || value === null) return value === null ? [] : [sent];
  const response = isObject(value) ? value : { result: value };
  const { id, name } = sent.functionResponse ?? part.functionResponse;
  return [retelling ? retelling.of(response) : { functionResponse: { id, name, response } }];
}
