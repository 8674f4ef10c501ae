import { type DocumentSpan, type EventInput, type RetrievedDocument, retrievedDocuments } from "../api/conversation.js";
import { decode } from "../core/decode.js";
import { CustodyError } from "../core/errors.js";
import { groupBy } from "../core/groups.js";
import { occurrences } from "../core/text/documents.js";
import type { Message } from "../transcripts/message.js";
import type { Stored } from "./entries.js";
import { digestOf, type Identified } from "./identity.js";
import { stringsIn } from "./strings.js";

/** The option `documents`: a list, or a function that gives the list for the request at hand. */
export type Documents<Run> = readonly RetrievedDocument[] | ((run: Run) => readonly RetrievedDocument[] | undefined);

export function documentsFor<Run>(option: Documents<Run> | undefined, run: Run): RetrievedDocument[] {
  const given = typeof option === "function" ? option(run) : option;
  return given === undefined ? [] : decode(retrievedDocuments, given, "documents");
}

/** A document that is witnessed by itself, and not as a part of the user's message. */
export interface SeparateDocument {
  text: string;
  event: EventInput & { id: string };
  stored: Stored;
  /** `elsewhere` if we cannot take it out of the request. */
  place: "instructions" | "history" | "elsewhere";
}

export interface RequestTexts {
  instructions: readonly string[];
  /** The newest turn's messages, unless they are witnessed already. Their events get the documents that they hold. */
  turn: readonly { message: Message; steps: Identified[] }[];
  /** Every other message. */
  others(): Message[];
}

/** An instruction, or the text of an event. */
interface Holder {
  text: string;
  spans: DocumentSpan[];
  event?: EventInput & { kind: "user" | "tool" };
}

/** A message's text is the user's event, or a tool's where it stood in a tag such as `<documents>`. */
function holderOf({ event }: Identified): Holder[] {
  if (event.kind !== "user" && event.kind !== "tool") return [];
  const text = event.kind === "user" ? event.text : event.args === undefined && event.result;
  return typeof text === "string" ? [{ text, spans: [], event }] : [];
}

function separately({ text, source, url }: RetrievedDocument, place: SeparateDocument["place"]): SeparateDocument {
  const id = `document.${digestOf([source, url ?? null, text])}`;
  const args = url === undefined ? undefined : { url };
  return { text, place, stored: {}, event: { kind: "tool", tool: source, args, result: text, id, shown: true } };
}

const holds = (messages: readonly Message[], text: string): boolean =>
  messages.some(({ blocks }) => stringsIn(blocks).some((each) => each.includes(text)));

function faultOf({ source }: RetrievedDocument, cause: string): CustodyError {
  const result = "so this turn's user message counts as unknown, and nothing in it is learnt or quoted as the user's.";
  const fix = "Give each document's text exactly as it appears in the instructions or the user's message.";
  return new CustodyError("invalid-input", `documents: one from ${source} ${cause}, ${result} ${fix}`);
}

/** The longest go first, since one chunk may hold another. */
function groupByText(documents: readonly RetrievedDocument[]): [string, RetrievedDocument[]][] {
  return [...groupBy(documents, ({ text }) => text)].sort(([a], [b]) => b.length - a.length);
}

/** Finds each document in the request. `fault` says why the user's words could not be told from them, if so. */
function locate(
  documents: readonly RetrievedDocument[],
  holders: readonly Holder[],
  request: RequestTexts,
): { separate: SeparateDocument[]; fault: CustodyError | undefined } {
  const turn = request.turn.map(({ message }) => message);
  const separate: SeparateDocument[] = [];
  let others: Message[] | undefined;
  let fault: CustodyError | undefined;
  for (const [text, listed] of groupByText(documents)) {
    const first = listed[0] as RetrievedDocument;
    if (!holders.some((holder) => holder.text.includes(text))) {
      others ??= request.others();
      const isInHistory = !holds(turn, text) && holds(others, text);
      if (!isInHistory) fault ??= faultOf(first, "was not found whole in the request");
      separate.push(...listed.map((document) => separately(document, isInHistory ? "history" : "elsewhere")));
      continue;
    }
    const found = holders.flatMap((holder) =>
      occurrences(holder.text, text, holder.spans, listed.length + 1).map((span) => ({ holder, span })),
    );
    // Cutting every occurrence would let a document that says "not" turn the user's sentence round.
    const isAmbiguous = found.length > listed.length;
    if (isAmbiguous && found.some(({ holder }) => holder.event)) {
      fault ??= faultOf(first, "is in the request more often than it is listed");
    }
    for (const [i, document] of listed.entries()) {
      const place = isAmbiguous ? undefined : found[i];
      place?.holder.spans.push({ ...place.span, source: document.source, url: document.url });
      if (!place?.holder.event) separate.push(separately(document, place ? "instructions" : "elsewhere"));
    }
  }
  return { separate, fault };
}

/** The retrieved text in one conversation's newest request. */
export class RequestDocuments {
  separate: SeparateDocument[] = [];
  #fault: CustodyError | undefined;
  /** The texts that are parts of the newest turn's message. */
  #inMessage = new Set<string>();

  /** Returns the separate documents that are still to be witnessed. A new turn sends them all again. */
  place(given: readonly RetrievedDocument[], request: RequestTexts): SeparateDocument[] {
    const isNewTurn = request.turn.length > 0;
    const documents = given
      .map((document) => ({ ...document, text: document.text.trim() }))
      .filter(({ text }) => text !== "" && (isNewTurn || !this.#inMessage.has(text)));
    const inTurn = request.turn.flatMap(({ steps }) => steps.flatMap(holderOf));
    const instructions = request.instructions.map((text) => ({ text, spans: [] }));
    const { separate, fault } = locate(documents, [...inTurn, ...instructions], request);

    if (isNewTurn) this.#inMessage = new Set();
    for (const { event, text, spans } of inTurn) {
      if (event && spans.length > 0) event.documents = spans.sort((a, b) => a.start - b.start);
      for (const { start, end } of spans) this.#inMessage.add(text.slice(start, end));
      if (!fault || event?.kind !== "user") continue;
      event.unverified = true;
      this.#fault = fault;
    }
    const earlier = new Map(isNewTurn ? [] : this.separate.map(({ event, stored }) => [event.id, stored]));
    this.separate = separate.map((each) => ({ ...each, stored: earlier.get(each.event.id) ?? each.stored }));
    return this.separate.filter(({ stored }) => !stored.event);
  }

  /** Why the user's newest message is `unknown`, once. */
  takeFault(): CustodyError | undefined {
    const fault = this.#fault;
    this.#fault = undefined;
    return fault;
  }
}

const WITHDRAWN = "[A document was withdrawn here, because its source is no longer trusted.]";

/** An instruction without the documents that `prepare` says are withdrawn. */
export const withoutDocuments = (instruction: string, withdrawn: readonly string[]): string =>
  withdrawn.reduce((rest, text) => rest.replaceAll(text, WITHDRAWN), instruction);
