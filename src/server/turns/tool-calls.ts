import { linkedTo } from "../../agent/callers.js";
import { type Answer, answerInPlaceOfTool, type Marks } from "../../agent/conversation-adapter.js";
import { digestOf } from "../../agent/identity.js";
import type { ToolCall } from "../../agent/options.js";
import { ownTools } from "../../agent/own-tools.js";
import type { Ending } from "../../api/action-calls.js";
import type { Outcome } from "../../api/actions.js";
import type { Call } from "../../api/calls.js";
import type { Guard } from "../../api/operations.js";
import type { BeginInput, CallBegun, EndInput, ResultInput } from "../../api/turns.js";
import { messageOf } from "../../core/errors.js";
import { catalogOf } from "../../sdk/operations/catalog.js";
import { answerFor, beginAct } from "../../sdk/operations/chat.js";
import { guardTool } from "../../sdk/operations/define.js";
import { lostTouch } from "../../sdk/operations/execute.js";
import { conclude, outcomeOf } from "../../sdk/operations/plan-runner.js";
import { effectOf, problemOf } from "../../sdk/operations/routine.js";
import { decodeJson } from "../../transcripts/values.js";
import { readTicket, ticketFor } from "./tickets.js";
import type { Turn } from "./turn.js";

/** What becomes of a call. With neither, the host simply runs its tool. */
interface Verdict {
  answer?: Answer;
  plan?: string;
}

const decoded = (call: BeginInput["call"]): ToolCall => ({ ...call, args: decodeJson(call.args) });

/** Brings this server up to the reply that made the call. */
async function catchUp({ adapter, shown }: Turn, { call, reply }: BeginInput | ResultInput): Promise<void> {
  await adapter.see(shown);
  adapter.actFor(reply ?? adapter.replyThatMade(call.id));
}

/** Records the intent to run a guarded tool, if it may run. The host runs it, and `end` records the outcome. */
async function beginGuarded({ adapter }: Turn, call: Call, guard: Guard, input: BeginInput): Promise<Verdict> {
  const { problems, preview } = input;
  const { tool, args } = input.call;
  const checks = { ...guard, validate: () => problems, preview: preview === undefined ? undefined : () => preview };
  const runner = { call, catalog: catalogOf({ operations: [guardTool(tool, checks, () => {})] }) };
  const work = await beginAct(runner, adapter.chat.options, { op: tool, input: args }, await adapter.planOptions());
  return work.started ? { plan: work.id } : { answer: answerInPlaceOfTool(answerFor(await conclude(runner, work))) };
}

async function verdictOn(turn: Turn, call: Call, input: BeginInput): Promise<Verdict> {
  const { custody, adapter, options, format } = turn;
  const made = decoded(input.call);
  const essence = format.essenceOf?.(made) ?? made;
  const refusal = input.fresh ? undefined : await adapter.refuseUnlessMade(essence);
  if (refusal) return { answer: refusal };
  // A workflow's own calls follow no reply.
  if (input.reply !== undefined) adapter.carryOut(essence);
  const own = ownTools(custody, options).find(({ name }) => name === made.tool);
  const raw = typeof input.call.args === "string" ? input.call.args : undefined;
  if (own) return { answer: await own.run(adapter, made.args, raw) };
  const { guards = {} } = options;
  return Object.hasOwn(guards, made.tool) ? beginGuarded(turn, call, guards[made.tool] ?? {}, input) : {};
}

export async function begin(
  turn: Turn,
  call: Call,
  input: BeginInput,
): Promise<Omit<CallBegun, "history" | "warnings">> {
  await catchUp(turn, input);
  const { answer, plan } = await verdictOn(turn, call, input);
  const caller = turn.adapter.start(decoded(input.call), input.delegates || undefined);
  const marks: Marks = {
    revision: input.definition === undefined ? undefined : digestOf(input.definition),
    relay: turn.format.relays?.has(input.call.tool) || undefined,
    ...answer?.marks,
  };
  return { ticket: ticketFor(caller, marks), answer: answer && { value: answer.value ?? null }, plan };
}

function endingOf({ outcome, value }: EndInput): Ending {
  const text = typeof value === "string" ? value : "The tool gave no reason.";
  if (outcome === "not-done") return { status: "refused", problems: [problemOf(0, "check-failed", text)] };
  if (outcome === "failed") return lostTouch(text);
  try {
    return { status: "applied", effects: [effectOf(0, { result: value })] };
  } catch (error) {
    return lostTouch(messageOf(error));
  }
}

export const end = async (call: Call, input: EndInput): Promise<Outcome> =>
  outcomeOf(await call("actions.outcome", { id: input.plan, ...endingOf(input) }), false);

export async function result(turn: Turn, input: ResultInput): Promise<object> {
  const { adapter, format } = turn;
  const { by, failed, waits, finalUrl, subagents = [] } = input;
  const call = decoded(input.call);
  const begun = input.ticket === undefined ? undefined : readTicket(input.ticket, "ticket");
  const message = turn.decode(input.message);
  await catchUp(turn, input);
  const caller = begun ? { ...begun.caller, call } : adapter.start(call);
  for (const subagent of subagents) linkedTo(caller, subagent);
  if (waits) await adapter.made(format.essenceOf?.(call) ?? call);
  const marks: Marks =
    by === "framework" ? { relay: true } : by === "tool" && begun ? begun.marks : { unverified: true };
  const blocks = message.blocks.map((block) => (failed && block.type === "result" ? { ...block, error: true } : block));
  await adapter.returned(caller, { ...message, blocks }, marks, finalUrl);
  return {};
}
