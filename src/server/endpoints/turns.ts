import { declaredTools, prepare, reply } from "../turns/model-calls.js";
import { begin, end, result } from "../turns/tool-calls.js";
import { checkedOptions, type Turns } from "../turns/turn.js";
import { type Endpoint, type ServedHandlers, servedEndpoints } from "./endpoint.js";

/** The adapters' logic, for agents in other languages. */
export const turnEndpoints = (turns: Turns): Endpoint[] =>
  servedEndpoints({
    "turns.tools": (principal, { options, strict }) =>
      declaredTools(turns.custodyFor(principal), checkedOptions(options), strict),
    "turns.prepare": (principal, input) => turns.run(principal, input, (turn) => prepare(turn, input)),
    "turns.reply": (principal, input) => turns.run(principal, input, (turn) => reply(turn, input)),
    "turns.begin": (principal, input) => turns.run(principal, input, (turn) => begin(turn, principal.call, input)),
    "turns.end": ({ call }, input) => end(call, input),
    "turns.result": (principal, input) => turns.run(principal, input, (turn) => result(turn, input)),
  } satisfies ServedHandlers<"turns">);
