import type { Imported, ImportInput } from "../../api/conversation.js";
import type { Custody } from "../../api/custody.js";
import { CustodyError, hasCode } from "../../core/errors.js";
import type { Problem } from "../../transcripts/places.js";
import { count, figure } from "../format.js";

export type Item = { input: ImportInput; place: string } | { problem: Problem };

const COUNTS = ["events", "allowed", "quarantined", "denied"] as const;
type Counts = Pick<Imported, (typeof COUNTS)[number]>;

export interface Intake extends Counts {
  conversations: number;
  unknownTools: string[];
  problems: Problem[];
}

/** Enough calls to fill a commit, and few enough that memory stays flat. */
const CONVERSATIONS_IN_FLIGHT = 256;
const STEPS_IN_FLIGHT = 2000;
const PROGRESS_EVERY = 100;

class Tally {
  readonly totals: Counts = { events: 0, allowed: 0, quarantined: 0, denied: 0 };
  readonly unknownTools = new Set<string>();
  readonly problems: Problem[] = [];
  /** For a dry run, with what each has been counted for so far. */
  readonly conversations = new Map<string, Counts | undefined>();

  add({ conversation, dryRun }: ImportInput, imported: Imported): void {
    const key = `${conversation.user ?? ""}\n${imported.conversation}`;
    // A dry run keeps nothing, so a conversation that comes again is reported whole again.
    const counted = this.conversations.get(key);
    if (counted && counted.events >= imported.events) return;
    this.conversations.set(key, dryRun ? imported : undefined);
    for (const field of COUNTS) this.totals[field] += imported[field] - (counted?.[field] ?? 0);
    for (const tool of imported.unknownTools) this.unknownTools.add(tool);
  }
}

function showProgress(tally: Tally): () => void {
  if (!process.stderr.isTTY) return () => {};
  const draw = (text: string): boolean => process.stderr.write(`\r\x1b[K${text}`);
  const timer = setInterval(
    () => draw(`${count(tally.conversations.size, "conversation")}, ${figure(tally.totals.events)} new events…`),
    PROGRESS_EVERY,
  );
  return () => {
    clearInterval(timer);
    draw("");
  };
}

function stopped(error: unknown, done: number): unknown {
  if (!(error instanceof CustodyError)) return error;
  const fix = `Stopped after ${count(done, "conversation")}. Run the command again to add the rest.`;
  return new CustodyError(error.code, `${error.message} ${fix}`, { cause: error });
}

/** Imports in order. A conversation that is refused becomes a problem, and a failure of the store ends the run. */
export async function importAll(
  custody: Custody,
  items: AsyncIterable<Item> | Iterable<Item>,
  signal?: AbortSignal,
): Promise<Intake> {
  const tally = new Tally();
  const inFlight: Promise<void>[] = [];
  const failures: unknown[] = [];
  let steps = 0;

  async function send(input: ImportInput, place: string): Promise<void> {
    steps += input.steps.length;
    try {
      tally.add(input, await custody.importConversation(input));
    } catch (error) {
      if (hasCode(error, "invalid-input", "limit-exceeded")) tally.problems.push({ place, message: error.message });
      else failures.push(error);
    }
    steps -= input.steps.length;
  }

  const endProgress = showProgress(tally);
  try {
    for await (const item of items) {
      if (signal?.aborted) failures.push(new CustodyError("closed", "Interrupted."));
      if (failures.length > 0) break;
      if ("problem" in item) tally.problems.push(item.problem);
      else inFlight.push(send(item.input, item.place));
      while (inFlight.length >= CONVERSATIONS_IN_FLIGHT || steps >= STEPS_IN_FLIGHT) await inFlight.shift();
    }
  } finally {
    await Promise.all(inFlight);
    endProgress();
  }
  const { totals, conversations, unknownTools, problems } = tally;
  if (failures.length > 0) throw stopped(failures[0], conversations.size);
  return { conversations: conversations.size, ...totals, unknownTools: [...unknownTools].sort(), problems };
}

export const nothingImported = (problems: Problem[]): Intake => ({
  conversations: 0,
  ...new Tally().totals,
  unknownTools: [],
  problems,
});
