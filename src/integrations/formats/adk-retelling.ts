import { stringsIn } from "../../agent/strings.js";
import type { Content, Part } from "./adk-parts.js";

// ADK shows an agent the other agents' turns as the user's text. Its versions and languages word that differently, and
// Python's writes values as Python does, so a retelling is read, and never rebuilt to compare it.

const PREAMBLE = /^For context:(?:$| below is a transcript)/;
const LEAD =
  /^\[([^\]\n]+)\] (?:said:|thought:|called tool `([^`]*)` with parameters:|(?:tool `([^`]*)`|`([^`]*)` tool) returned result:)(?: |(\n<<<BEGIN_\w+>>>\n))/;
const FENCE_END = "\n<<<END_QUOTED_AGENT_CONTENT>>>";
const MARKER = /<<<\w+>>>/g;

/** One part of another agent's event, as the request holds it. */
export interface Retelling {
  /** Equal to `retoldKey` of the part that it retells. */
  key: string;
  body: string;
  /** The same retelling, of another value. */
  of(value: unknown): Part;
}

export const isPreamble = ({ text }: Part): boolean => text !== undefined && PREAMBLE.test(text);
export const holdsRetellings = ({ parts }: Content): boolean => parts?.some(isPreamble) ?? false;

/** Python's ADK replaces its markers where they occur in what it quotes. */
const wordsKey = (author: string, text: string): string => `${author}\nsaid\n${text.replace(MARKER, "")}`;

export function retoldKey(author: string, { text, functionCall, functionResponse }: Part): string | undefined {
  if (functionCall) return `${author}\ncall\n${functionCall.name}`;
  if (functionResponse) return `${author}\nresult\n${functionResponse.name}`;
  return text === undefined ? undefined : wordsKey(author, text);
}

export function readRetelling({ text = "" }: Part): Retelling | undefined {
  const [lead, author = "", called, answered, answeredInPython, fence] = LEAD.exec(text) ?? [];
  if (lead === undefined) return undefined;
  const end = fence ? FENCE_END : "";
  const body = text.slice(lead.length, text.length - end.length);
  const result = answered ?? answeredInPython;
  const key = retoldKey(author, {
    text: body,
    functionCall: called === undefined ? undefined : { name: called },
    functionResponse: result === undefined ? undefined : { name: result },
  }) as string;
  return { key, body, of: (value) => ({ text: lead + JSON.stringify(value).replace(MARKER, "") + end }) };
}

/** What is left of a text whichever way a language has quoted and escaped it. */
const plainLetters = (text: string): string =>
  text.replace(/\\(?:x[\da-f]{2}|u[\da-f]{4}|U[\da-f]{8}|.)|[^a-zA-Z\d]/g, "");

/** Whether the retelling has every text of this call's arguments or result. */
export function mayRetell({ body }: Retelling, { functionCall, functionResponse }: Part): boolean {
  const letters = plainLetters(body);
  let from = 0;
  const texts = stringsIn(functionCall?.args ?? functionResponse?.response);
  return texts.every((text) => {
    const wanted = plainLetters(JSON.stringify(text));
    // Python sorts a call's arguments. A result keeps its order, so a long one is searched once.
    const place = letters.indexOf(wanted, functionCall ? 0 : from);
    from = place + wanted.length;
    return place >= 0;
  });
}
