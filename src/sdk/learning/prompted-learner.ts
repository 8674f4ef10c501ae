import * as z from "zod";
import type { CompareInput, Comparison, Extraction, Learner, LearnerMessage } from "../../api/learning.js";
import { decodeAnswer, LearnerError } from "./ask.js";
import { COMPARE, EXTRACT, FORGET } from "./prompts.js";

/** One request for JSON, in no provider's terms. */
export interface JsonRequest {
  name: string;
  instructions: string;
  prompt: string;
  /** Every field is required and none is null, which both OpenAI's strict mode and Gemini take. */
  schema: Record<string, unknown>;
  signal: AbortSignal | undefined;
}

/** Resolves to the model's text. */
export type Complete = (request: JsonRequest) => Promise<string>;

// The quotes come first, so that a model copies the words before it makes a sentence of them.
const statement = z.strictObject({ quotes: z.array(z.string()), content: z.string() });
// The schema makes a model write something here. "none" or "N/A" is no reason to refuse its fact.
const expires = z.string().transform((text) => (/\d/.test(text) ? text : undefined));
const fact = statement.extend({ expires: expires.nullish(), standing: z.boolean().nullish() });

const extractAnswer = z.strictObject({
  facts: z.array(fact),
  forget: z.array(statement).optional(),
  unclear: z.array(z.string()).optional(),
});
const compareAnswer = z.strictObject({ repeats: z.string().nullable(), replaces: z.array(z.string()) });
const forgetAnswer = z.strictObject({ ids: z.array(z.string()) });

const STRING = { type: "string" };
const listOf = (items: object): object => ({ type: "array", items });
const objectOf = (properties: Record<string, object>): Record<string, unknown> => ({
  type: "object",
  properties,
  required: Object.keys(properties),
  additionalProperties: false,
});

// No schema lists the ids of its request, since providers compile each new schema, and that takes seconds.
const STATEMENT = { quotes: listOf(STRING), content: STRING };
const EXTRACT_SCHEMA = objectOf({
  facts: listOf(objectOf({ ...STATEMENT, expires: STRING, standing: { type: "boolean" } })),
  forget: listOf(objectOf(STATEMENT)),
  unclear: listOf(STRING),
});
const COMPARE_SCHEMA = objectOf({ repeats: STRING, replaces: listOf(STRING) });
const FORGET_SCHEMA = objectOf({ ids: listOf(STRING) });

const WEEKDAYS = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];

/** With the weekday, which a model cannot work out, and needs for "last Friday". */
const dateOf = (at: string | null): string | undefined =>
  at === null ? undefined : `${WEEKDAYS[new Date(at).getUTCDay()]} ${at.slice(0, 10)}`;

/** Short ids are easier to copy, and ours would tell the model how much else the store holds. */
class ShortIds {
  readonly #originals = new Map<string, string>();
  readonly #prefix: string;

  constructor(prefix: string) {
    this.#prefix = prefix;
  }

  shorten(id: string): string {
    const short = `${this.#prefix}${this.#originals.size + 1}`;
    this.#originals.set(short, id);
    return short;
  }

  restore(ids: readonly (string | null)[]): string[] {
    return ids.flatMap((id) => this.#originals.get(id ?? "") ?? []);
  }
}

/** A model that is not held to the schema may think aloud first, or fence its JSON. */
function parseAnswer(text: string): unknown {
  const thought = /^\s*<think>/.test(text) ? text.indexOf("</think>") + "</think>".length : 0;
  const json = text
    .slice(thought)
    .trim()
    .replace(/^```(?:json)?/, "")
    .replace(/```$/, "");
  try {
    return JSON.parse(json);
  } catch (cause) {
    throw new LearnerError("malformed", "gave an answer that is not JSON", cause);
  }
}

async function extract(
  complete: Complete,
  messages: readonly LearnerMessage[],
  signal?: AbortSignal,
): Promise<Extraction> {
  const ids = new ShortIds("m");
  const prompt = JSON.stringify({
    earlier: messages
      .filter(({ fresh }) => !fresh)
      .map(({ role, at, text }) => ({ from: role, date: dateOf(at), text })),
    messages: messages
      .filter(({ fresh }) => fresh)
      .map(({ id, at, text }) => ({ id: ids.shorten(id), date: dateOf(at), text })),
  });
  const text = await complete({ name: "facts", instructions: EXTRACT, prompt, schema: EXTRACT_SCHEMA, signal });
  const { facts, forget, unclear = [] } = decodeAnswer(extractAnswer, parseAnswer(text));
  return { facts, forget, unclear: ids.restore(unclear) };
}

async function compare(complete: Complete, input: CompareInput, signal?: AbortSignal): Promise<Comparison> {
  const ids = new ShortIds("k");
  const known = input.known.map(({ id, at, content }) => ({ id: ids.shorten(id), date: dateOf(at), content }));
  if (input.forget) {
    const prompt = JSON.stringify({ known, forget: input.content });
    const text = await complete({ name: "forget", instructions: FORGET, prompt, schema: FORGET_SCHEMA, signal });
    return { replaces: ids.restore(decodeAnswer(forgetAnswer, parseAnswer(text)).ids) };
  }
  const prompt = JSON.stringify({ known, new: { date: dateOf(input.at), content: input.content } });
  const text = await complete({ name: "comparison", instructions: COMPARE, prompt, schema: COMPARE_SCHEMA, signal });
  const { repeats, replaces } = decodeAnswer(compareAnswer, parseAnswer(text));
  return { repeats: ids.restore([repeats])[0], replaces: ids.restore(replaces) };
}

/** Our prompts and schemas, over any way of reaching a model. */
export const promptedLearner = (complete: Complete, timeout: number | undefined): Learner => ({
  extract: ({ messages }, options) => extract(complete, messages, options?.signal),
  compare: (input, options) => compare(complete, input, options?.signal),
  timeout,
});
