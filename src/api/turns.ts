import * as z from "zod";
import { name } from "../core/fields.js";
import { LIMITS } from "../core/limits.js";
import { PLAN_LIMITS } from "./actions.js";
import { conversationOptions, retrievedDocuments } from "./conversation.js";
import { named } from "./define.js";

// The calls through which an agent in any language takes a turn. docs/reference/turn-calls.md gives their order.

export const TURN_FORMATS = [
  "adk",
  "langchain",
  "openai-responses",
  "openai-chat",
  "anthropic",
  "bedrock",
  "pydantic-ai",
  "ai-sdk",
] as const;
export type TurnFormatName = (typeof TURN_FORMATS)[number];

/** The options of every adapter that are plain data. */
export const plainAdapterOptions = z.strictObject({
  recall: z
    .union([z.literal(false), z.strictObject({ limit: z.int().min(1).optional(), budget: z.int().min(1).optional() })])
    .optional(),
  memoryTools: z.boolean().optional(),
  examples: z.array(z.unknown()).optional(),
  operations: z.array(name).optional(),
  run: name.optional(),
  subagents: z.array(name).optional(),
  revisions: z.record(name, name).optional(),
});

/** `defineOperation` checks the values. */
const plainGuard = z.strictObject({
  description: z.string().optional(),
  review: z.string().optional(),
  approver: z.string().optional(),
  witnessed: z.record(z.string(), z.array(name)).optional(),
  timeout: z.int().optional(),
});

export const turnOptions = plainAdapterOptions.extend({ guards: z.record(name, plainGuard).optional() });

const message = z.record(z.string(), z.unknown());
const messages = z.array(message).max(LIMITS.eventsPerCall);
const opaque = z.string().max(1_000_000);

export const messageList = z.strictObject({
  after: name.optional().describe("The cursor of an earlier answer. The list is that one's, and then these messages."),
  messages,
});
export type MessageList = z.output<typeof messageList>;

export const toolsInput = z.strictObject({
  options: turnOptions.default({}),
  strict: z.boolean().optional().describe("Give the schemas in the form that OpenAI's strict mode takes."),
});

export const turnInput = z.strictObject({
  conversation: conversationOptions,
  format: z.enum(TURN_FORMATS),
  options: turnOptions.default({}),
  history: messageList,
  continues: name.optional().describe("The id under which the provider holds earlier turns."),
  caller: opaque.optional().describe("For a sub-agent: the ticket of the tool call that it runs in."),
  agents: z
    .record(name, z.boolean())
    .optional()
    .describe("For ADK: each agent's name, and whether its model calls come through these calls."),
  resent: z.boolean().optional().describe("As a HistoryNeeded answer gave it."),
});
export type TurnInput = z.output<typeof turnInput>;

const instructions = z.unknown().optional().describe("The system prompt, where it is not among the messages.");

export const prepareInput = turnInput.extend({
  seen: z.boolean().optional().describe("An earlier call has carried the newest message."),
  instructions,
  documents: retrievedDocuments.default([]).describe("Retrieved text that the host put in the request."),
  tools: z.array(z.string()).max(10_000).default([]).describe("The names of the host's own tools in the request."),
  strict: toolsInput.shape.strict,
  instructionInContents: z
    .boolean()
    .optional()
    .describe("For ADK: the agent has a static instruction, so its other one is among the contents."),
  contents: messageList
    .optional()
    .describe("For ADK: the request's contents, where the history is a session's events."),
});
export type PrepareInput = z.output<typeof prepareInput>;

export const replyInput = turnInput.extend({
  request: opaque.optional().describe("From prepare. Without it, the reply depends on every earlier event."),
  messages: messages.min(1).describe("The reply, as the history will hold it."),
  instructions: instructions.describe("The system prompt, if other code changed it after prepare."),
  added: messages.optional().describe("What other code added to the request after prepare."),
});

const inCall = {
  call: z.strictObject({ id: name.optional(), tool: name, args: z.unknown().optional() }),
  reply: name.optional().describe("The reply that made the call, as turns.reply named it."),
};

export const beginInput = turnInput.extend({
  ...inCall,
  fresh: z.boolean().optional().describe("The call was made in this run, so no client can have written it."),
  definition: z.unknown().optional().describe("The tool's description and schema. Their digest is its revision."),
  delegates: z.boolean().optional().describe("The tool only passes the model's words to a sub-agent."),
  problems: z
    .array(z.string())
    .max(PLAN_LIMITS.problems)
    .optional()
    .describe("What the host's own checks of a guarded call found."),
  preview: z.string().optional().describe("For a guarded call: one line for a reviewer."),
});
export type BeginInput = z.output<typeof beginInput>;

export const endInput = z.strictObject({
  plan: name,
  outcome: z.enum(["returned", "failed", "not-done"]),
  value: z.unknown().optional().describe("What the tool returned, or else the error or the reason as text."),
});
export type EndInput = z.output<typeof endInput>;

export const resultInput = turnInput.extend({
  ...inCall,
  ticket: opaque.optional().describe("From begin. Without it, the result is of class unknown."),
  message: message.describe("The result, as the history will hold it."),
  by: z
    .enum(["tool", "framework", "other"])
    .default("tool")
    .describe("Who wrote it: the tool or begin, the framework with none of the tool's text, or other code."),
  failed: z.boolean().optional().describe("The tool raised an error, whatever the message says."),
  waits: z.boolean().optional().describe("A call made in this run waits for a person, and a later run may resume it."),
  finalUrl: z.string().max(LIMITS.urlLength).optional().describe("Where a fetch ended, after redirects."),
  subagents: z.array(conversationOptions).max(1000).optional().describe("The conversations that ran inside the tool."),
});
export type ResultInput = z.output<typeof resultInput>;

export const historyNeeded = named("HistoryNeeded", () =>
  z.strictObject({
    /** This server does not hold the list that `after` names, and did nothing. Send every list whole. */
    historyNeeded: z.literal(true),
    /** Pass it on with that call. */
    resent: z.boolean(),
  }),
);

export const turnTool = named("TurnTool", () =>
  z.strictObject({ name: z.string(), description: z.string(), inputSchema: z.record(z.string(), z.unknown()) }),
);
export type TurnTool = z.output<typeof turnTool>;

const change = named("MessageChange", () =>
  z.strictObject({
    /** A place in the list as it was sent. */
    at: z.int(),
    /** How many messages to leave out from there. */
    remove: z.int(),
    /** What to put in their place. */
    insert: z.array(message),
  }),
);
export type MessageChange = z.output<typeof change>;

export const turnAnswer = named("TurnAnswer", () =>
  z.strictObject({
    /** Names the history, for the next call's `after`. */
    history: z.string(),
    /** Faults that did not stop the turn. Log them. */
    warnings: z.array(z.string()),
  }),
);
export type TurnAnswer = z.output<typeof turnAnswer>;

export const turnPrepared = named("TurnPrepared", () =>
  turnAnswer.unwrap().extend({
    /** Names the contents, if there were any, for the next call's `after`. */
    contents: z.string().optional(),
    /** To the contents if there were any, or else to the history, in order. They are for this request only. */
    changes: z.array(change),
    /** What to send in place of `instructions`, in the same shape. Absent if they stay. */
    instructions: z.unknown().optional(),
    /** To declare beside the host's own. */
    tools: z.array(turnTool),
    /** For `turns.reply`. */
    request: z.string(),
  }),
);

export const turnReplied = named("TurnReplied", () =>
  turnAnswer.unwrap().extend({
    /** Names the reply, for the calls that it makes. Absent if it said nothing. */
    reply: z.string().optional(),
  }),
);

export const callBegun = named("CallBegun", () =>
  turnAnswer.unwrap().extend({
    /** For `turns.result`, and for the calls of a sub-agent. */
    ticket: z.string(),
    /** If it is here, the tool must not run, and `value` is its result. */
    answer: z.strictObject({ value: z.unknown() }).optional(),
    /** If it is here, call `turns.end` with it as soon as the tool has ended. */
    plan: z.string().optional(),
  }),
);
export type CallBegun = z.output<typeof callBegun>;
