import { type Event, isCompactedEvent, type LlmRequest } from "@google/adk";
import { type Edits, editMessage, type MessageEdit, type MessageEditor, newResult } from "../../agent/edits.js";
import { matches } from "../../agent/snapshot.js";
import { addToGroup } from "../../core/groups.js";
import { isObject } from "../../core/objects.js";
import type { Part } from "./request.js";
import { originalOf } from "./session.js";

type Content = LlmRequest["contents"][number];

/** A part of a session's event. */
interface Source {
  index: number;
  part: Part;
  /** The other agent whose part it is. ADK retells it as the user's text. */
  retoldFrom: string | undefined;
}

const RETELLING = "For context:";

/** As ADK puts a part in the request. */
function inRequest(part: Part, author: string | undefined): Part {
  const { text, thought, functionCall: call, functionResponse: result } = part;
  if (author === undefined) return part;
  if (text && !thought) return { text: `[${author}] said: ${text}` };
  if (call) return { text: `[${author}] called tool \`${call.name}\` with parameters: ${JSON.stringify(call.args)}` };
  if (!result) return part;
  return { text: `[${author}] tool \`${result.name}\` returned result: ${JSON.stringify(result.response)}` };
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

function sourcesIn(event: Event, index: number, agent: string | undefined): Source[] {
  if (isCompactedEvent(event))
    return [{ index, part: { text: `[Previous Context Summary]:\n${event.compactedContent}` }, retoldFrom: undefined }];
  const retoldFrom = event.author === agent || event.author === "user" ? undefined : event.author;
  return (event.content?.parts ?? []).map((part) => ({ index, part, retoldFrom }));
}

/** ADK builds a request from the session: it drops, merges, moves and retells events. This finds the event of each part. */
export class RequestContents {
  readonly #request: LlmRequest;
  readonly #events: readonly Event[];
  readonly #agent: string | undefined;
  #matched: { sources: Map<Part, Source>; present: Set<number> } | undefined;

  constructor(request: LlmRequest, events: readonly Event[], agent: string | undefined) {
    this.#request = request;
    this.#events = events;
    this.#agent = agent;
  }

  isAbsent(index: number): boolean {
    return !this.#match().present.has(index);
  }

  otherTexts(): string[] {
    const { sources } = this.#match();
    return this.#parts().flatMap((part) => (sources.has(part) ? [] : (part.text ?? [])));
  }

  /** The request's contents are copies, so no edit enters the session. */
  apply(edits: Edits): void {
    if (edits.size === 0) return;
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
        const isEmpty = added.length === 0 && parts.every(({ text }) => text === RETELLING);
        return isEmpty ? undefined : { ...content, parts: [...added, ...parts] };
      },
    };
    const eventsIn = ({ parts = [] }: Content): number[] => [
      ...new Set(parts.flatMap((part) => sources.get(part)?.index ?? [])),
    ];
    this.#request.contents = this.#request.contents.flatMap((content) => {
      const edited = eventsIn(content).filter((index) => edits.has(index));
      if (edited.length === 0) return content;
      const own = edited.filter((index) => !begun.has(index)).map((index) => edits.get(index) as MessageEdit);
      for (const index of edited) begun.add(index);
      const notice = own.find((edit) => edit.notice)?.notice;
      return editMessage(content, { notice, memories: own.find((edit) => edit.memories)?.memories }, editor);
    });
  }

  #parts(): Part[] {
    return this.#request.contents.flatMap(({ parts = [] }) => parts);
  }

  /** From the end, because a request that leaves out events leaves out the oldest. */
  #match(): { sources: Map<Part, Source>; present: Set<number> } {
    if (this.#matched) return this.#matched;
    const events = this.#events;
    const candidates = new Map<string, { source: Source; sent: Part }[]>();
    for (const source of events.flatMap((event, index) => sourcesIn(event, originalOf(events, index), this.#agent))) {
      const sent = inRequest(source.part, source.retoldFrom);
      addToGroup(candidates, keyOf(sent), { source, sent });
    }
    const sources = new Map<Part, Source>();
    for (const part of this.#parts().reverse()) {
      const alike = candidates.get(keyOf(part)) ?? [];
      const exact = alike.findLastIndex(({ sent }) => isSame(part, sent));
      // A request processor may have shortened a call or a result, which must still go if its event does.
      const place = exact >= 0 ? exact : alike.findLastIndex(({ sent }) => isSameUse(part, sent));
      const [found] = place < 0 ? [] : alike.splice(place, 1);
      if (found) sources.set(part, found.source);
    }
    this.#matched = { sources, present: new Set([...sources.values()].map(({ index }) => index)) };
    return this.#matched;
  }
}

/** Gemini needs the signature on a call, and binds it to nothing before, so that stays. */
function editPart(sent: Part, { part, retoldFrom }: Source, edit: MessageEdit): Part[] {
  if (edit.omit || (edit.dropsThinking && part.thought)) return [];
  if (!part.functionResponse) return edit.words && (part.text !== undefined || !edit.words.keepsFiles) ? [] : [sent];
  const value = newResult(edit, part.functionResponse.id);
  if (value === undefined || value === null) return value === null ? [] : [sent];
  const { id, name } = sent.functionResponse ?? part.functionResponse;
  return [
    inRequest({ functionResponse: { id, name, response: isObject(value) ? value : { result: value } } }, retoldFrom),
  ];
}
