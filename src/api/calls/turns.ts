import * as z from "zod";
import { outcome } from "../actions.js";
import { defineCall } from "../define.js";
import { HTTP_LIMITS } from "../http.js";
import * as turns from "../turns.js";

/** They witness, so an agent's token may make none of them. */
const byRuntime = { roles: ["runtime"], effects: [], bodyLimit: HTTP_LIMITS.largeBodyBytes } as const;

/** Answered by the server, which runs the adapters' logic for agents in other languages. */
export const turnsCalls = {
  tools: defineCall({
    ...byRuntime,
    summary: "Check an adapter's options, and list the tools to offer the model",
    input: turns.toolsInput,
    result: z.array(turns.turnTool),
    retry: "fresh",
  }),
  prepare: defineCall({
    ...byRuntime,
    summary: "Witness what is new, and say how to change the model's request",
    input: turns.prepareInput,
    result: z.union([turns.turnPrepared, turns.historyNeeded]),
    retry: "fresh",
  }),
  reply: defineCall({
    ...byRuntime,
    summary: "Witness the model's reply, before any of its calls runs",
    input: turns.replyInput,
    result: z.union([turns.turnReplied, turns.historyNeeded]),
    retry: "harmless",
  }),
  begin: defineCall({
    ...byRuntime,
    summary: "Answer a model's tool call, or let the host run it",
    input: turns.beginInput,
    result: z.union([turns.callBegun, turns.historyNeeded]),
    retry: "harmless",
  }),
  end: defineCall({
    ...byRuntime,
    summary: "Record how a guarded tool ended",
    input: turns.endInput,
    result: outcome,
    retry: "harmless",
  }),
  result: defineCall({
    ...byRuntime,
    summary: "Witness a tool call's result, as the model will read it",
    input: turns.resultInput,
    result: z.union([turns.turnAnswer, turns.historyNeeded]),
    retry: "harmless",
  }),
};
