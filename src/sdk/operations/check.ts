import type { CheckedPlan, CheckedStep } from "../../api/action-calls.js";
import { PLAN_LIMITS, type Problem, type Step } from "../../api/actions.js";
import type { CheckContext, Host, Operation } from "../../api/operations.js";
import { CustodyError, hasCode } from "../../core/errors.js";
import { LIMITS } from "../../core/limits.js";
import { nearNames } from "../../core/near-names.js";
import { type Catalog, operationNamed } from "./catalog.js";
import { decodeInput, readInput, valuesAt } from "./decode.js";
import { clip, drive, effectOf, errorProblem, problemOf, problemsIn, type Routine, Stop, wait } from "./routine.js";

type Asker = Omit<CheckContext, "tx">;

/** A step whose input fits its operation's schema. */
export interface Decoded {
  operation: Operation;
  input: unknown;
}

interface Examined extends Partial<Decoded> {
  checked: CheckedStep;
  problems: Problem[];
}

export const NEVER_ABORTS: AbortSignal = new AbortController().signal;

function unknownOperation({ operations }: Catalog, op: string): string {
  const names = [...operations.keys()];
  const near = nearNames(op, names);
  return `There is no operation ${JSON.stringify(op)}. Use one of: ${(near.length > 0 ? near : names).join(", ")}.`;
}

/** Everything that can be said of a step without the host's data. */
async function examine(catalog: Catalog, step: Step | null, index: number): Promise<Examined> {
  const named = String(step?.op)
    .slice(0, LIMITS.keyLength * 2)
    .replace(/[\p{Cc}\p{Cs}]|^$/gu, "?");
  const { json, fault } = readInput(step?.input);
  const operation = operationNamed(catalog, named);
  const op = operation?.name ?? named;
  const review = operation?.review ?? "untrusted";
  const checked: CheckedStep = {
    op,
    input: json,
    preview: clip(`${op} ${JSON.stringify(json)}`),
    review,
    approver: operation?.approver,
    witnessed: [],
  };
  if (!operation) return { checked, problems: [problemOf(index, "unknown-operation", unknownOperation(catalog, op))] };
  if (fault) return { checked, problems: [problemOf(index, "malformed", fault)] };
  const problems: Problem[] = [];
  try {
    const { decoded, faults } = await decodeInput(operation, json);
    problems.push(...problemsIn(index, "malformed", faults.slice(0, PLAN_LIMITS.problems)));
    if (!decoded) return { checked, problems };
    const witnessed = Object.entries(operation.witnessed ?? {}).flatMap(([path, from]) =>
      valuesAt(json, path.split(".")).map((found) => ({ ...found, from: [...from] })),
    );
    if (witnessed.length <= PLAN_LIMITS.witnessedValues) checked.witnessed = witnessed;
    else
      problems.push(
        problemOf(
          index,
          "malformed",
          `It holds over ${PLAN_LIMITS.witnessedValues} values that must be witnessed. Split it.`,
        ),
      );
    problems.push(...problemsIn(index, "invalid", await operation.validate?.(decoded.value)));
    return { checked, problems, operation, input: decoded.value };
  } catch (error) {
    return { checked, problems: [...problems, errorProblem(index, error)] };
  }
}

/** Checks each step against the data. Every sound step but the last is applied, so that the later ones see it. */
function* rehearse(steps: Examined[], context: CheckContext, found: Problem[]): Routine<void> {
  for (const [index, { operation, input, checked, problems }] of steps.entries()) {
    if (!operation) continue;
    const failed = problemsIn(index, "check-failed", yield* wait(operation.check?.(input, context)));
    found.push(...failed);
    if (failed.length + problems.length > 0) continue;
    if (operation.preview) checked.preview = clip(String(yield* wait(operation.preview(input, context))));
    if (index < steps.length - 1)
      effectOf(index, yield* wait(operation.apply(input, { ...context, key: "rehearsal", signal: NEVER_ABORTS })));
  }
}

async function checkAgainstData(host: Host | undefined, steps: Examined[], asker: Asker): Promise<Problem[]> {
  if (steps.length === 1 && !steps[0]?.operation?.check && !steps[0]?.operation?.preview) return [];
  let found: Problem[] = [];
  function* rolledBack(tx: unknown): Routine<never> {
    found = [];
    yield* rehearse(steps, { ...asker, tx }, found);
    throw new Stop([]);
  }
  try {
    return await (host ? host.transaction((tx) => drive(rolledBack(tx))) : drive(rolledBack(undefined)));
  } catch (error) {
    if (hasCode(error, "invalid-input")) throw error;
    return [...found, ...(error instanceof Stop ? error.problems : [errorProblem(null, error)])];
  }
}

/** Runs every check that needs the operations' own code, and leaves the host's data as it was. */
export async function checkSteps(catalog: Catalog, steps: readonly Step[], asker: Asker): Promise<CheckedPlan> {
  if (!Array.isArray(steps) || steps.length === 0)
    throw new CustodyError("invalid-input", "steps: give a list of at least one { op, input }.");
  if (steps.length > PLAN_LIMITS.steps)
    throw new CustodyError("limit-exceeded", `steps: a plan has at most ${PLAN_LIMITS.steps}. Split it.`);
  const examined = await Promise.all(steps.map((step: Step, index) => examine(catalog, step, index)));
  const problems = examined.flatMap((step) => step.problems);
  const outside = examined.findIndex(({ operation }) => operation?.external);
  if (outside >= 0 && steps.length > 1) {
    const message =
      "This operation cannot be rolled back, so it must be the only step of its plan. Plan it separately.";
    problems.push(problemOf(outside, "invalid", message));
  } else if (examined.some(({ operation }) => operation)) {
    problems.push(...(await checkAgainstData(outside < 0 ? catalog.host : undefined, examined, asker)));
  }
  // The store keeps a step's name for good unless it hears that the model made it up, so those are never cut.
  const invented = ({ rule }: Problem): number => Number(rule === "unknown-operation");
  const kept = problems.sort((a, b) => invented(b) - invented(a)).slice(0, PLAN_LIMITS.problems);
  return {
    steps: examined.map(({ checked }) => checked),
    problems: kept.sort((a, b) => (a.step ?? steps.length) - (b.step ?? steps.length)),
    external: outside >= 0,
  };
}
