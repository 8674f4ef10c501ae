import * as z from "zod";
import type { Guard } from "../api/operations.js";
import { plainAdapterOptions } from "../api/turns.js";
import { decode } from "../core/decode.js";
import { CustodyError } from "../core/errors.js";
import { name } from "../core/fields.js";
import { guardTool } from "../sdk/operations/define.js";

/** A call that a model made. */
export interface ToolCall {
  id?: string;
  tool: string;
  args: unknown;
}

/** What every adapter takes, besides its conversation. */
export interface AdapterOptions {
  /** Automatic recall: the most memories, and the most characters of them, to show with the user's message. */
  recall?: false | { limit?: number; budget?: number };
  /** `false` leaves out the `remember` and `recall` tools. */
  memoryTools?: boolean;
  /** The example dialogue with which you open the history, as the messages that you pass to the framework. */
  examples?: readonly unknown[];
  /** The typed operations to offer as tools. Default: all that the store was opened with. */
  operations?: readonly string[];
  /** Checks to put in front of tools that the agent already has, by name. */
  guards?: Readonly<Record<string, Guard>>;
  /** Names the request, within which equal actions have one effect. Default: the user's turn. */
  run?: string;
  /** Tools that only pass the model's words to another agent under custody, and return its answer. */
  subagents?: readonly string[];
  /** A digest of a tool's code, by its name. Default: a hash of its description and schema. */
  revisions?: Readonly<Record<string, string>>;
  /** Where a fetch ended, after redirects. */
  finalUrl?(call: ToolCall, result: unknown): string | undefined;
}

const hostFunction = z.custom((value) => typeof value === "function", "must be a function");

const adapterOptions = plainAdapterOptions.extend({
  guards: z.record(name, z.looseObject({})).optional(),
  finalUrl: hostFunction.optional(),
});

/** A misspelt option would otherwise switch a safeguard off in silence. */
export function checkOptions(options: AdapterOptions, adapter: string): void {
  decode(adapterOptions, options, adapter);
  for (const [tool, guard] of Object.entries(options.guards ?? {})) guardTool(tool, guard, () => {});
}

/** A user id that was looked up and not found would make a person's memories everyone's. */
export function checkUser(conversation: { user?: string }): void {
  if (!Object.hasOwn(conversation ?? {}, "user") || conversation.user !== undefined) return;
  const fix = 'Give each person an id, a visitor too, or leave "user" out for an agent that serves nobody.';
  throw new CustodyError("invalid-input", `The conversation's "user" is undefined. ${fix}`);
}
