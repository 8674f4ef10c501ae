import type { Problem } from "../../transcripts/places.js";
import type { Common } from "../command.js";
import { count, type facts, figure, nextSteps, quoted } from "../format.js";
import { inline, warn } from "../terminal.js";
import type { Intake } from "./pipeline.js";

const PROBLEMS_SHOWN = 50;

export const verdictFacts = ({ allowed, quarantined, denied }: Intake): Parameters<typeof facts>[0] => [
  ["Allowed", figure(allowed)],
  ["Quarantined", figure(quarantined)],
  ["Denied", figure(denied)],
];

export const afterIntake = (flags: Common & { scope: string }, { allowed, quarantined }: Intake): string[] =>
  nextSteps(
    flags,
    allowed > 0 && [`list --scope ${quoted(flags.scope)}`, "what is remembered"],
    quarantined > 0 && ["review list", "what is held back"],
  );

/** Names what was left out on standard error, and makes the command exit 2. */
export function reportProblems(problems: Problem[], outcome = "Some input was left out"): void {
  if (problems.length === 0) return;
  process.exitCode = 2;
  const lines = problems.slice(0, PROBLEMS_SHOWN).map(({ place, message }) => `  ${inline(`${place}: ${message}`)}`);
  if (problems.length > lines.length)
    lines.push(`  and ${figure(problems.length - lines.length)} more; --json lists all.`);
  warn([`error: ${outcome}, for ${count(problems.length, "problem")}:`, ...lines].join("\n"));
}

/** Checked first, so that a mistake is reported once and creates no store. */
export async function checkFlags(flags: object): Promise<void> {
  const [{ conversationOptions }, { givenClass }, { decode }] = await Promise.all([
    import("../../api/conversation.js"),
    import("../../core/policy-schema.js"),
    import("../../core/decode.js"),
  ]);
  const placing = conversationOptions.pick({ scope: true, user: true, agent: true });
  decode(placing.extend({ class: givenClass.optional(), source: placing.shape.agent }).loose(), flags, "options");
}
