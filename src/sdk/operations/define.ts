import { approver as approvers, PLAN_LIMITS, REVIEW_SETTINGS } from "../../api/actions.js";
import type { ApplyContext, Guard, Operation, Schema } from "../../api/operations.js";
import { CustodyError } from "../../core/errors.js";
import { jsonSchemaOf } from "./json-schema.js";

const FIELDS = new Set([
  ...["name", "description", "schema", "validate", "check", "preview", "apply", "current", "undo"],
  ...["review", "approver", "witnessed", "external", "timeout"],
]);

function reviewFault({ review = "untrusted", approver = "reviewer", witnessed }: Operation): string | undefined {
  if (!REVIEW_SETTINGS.includes(review)) return 'needs a review of "untrusted", "unwitnessed", "always" or "never"';
  if (!approvers.options.includes(approver)) return 'needs an approver of "reviewer" or "user"';
  if (review === "unwitnessed" && Object.keys(witnessed ?? {}).length === 0)
    return 'has review "unwitnessed" and no witnessed argument. Name the arguments that say whom or what it acts on, or leave review out';
  if (review === "always" && approver === "user")
    return 'has review "always", which only a reviewer can satisfy. Leave out either review or approver';
  return undefined;
}

function faultOf(operation: Operation): string | undefined {
  const { name, description = "", schema, apply, timeout = 1 } = operation;
  // A misspelt `check` would otherwise let everything through.
  const stray = Object.keys(operation).find((field) => !FIELDS.has(field));
  if (stray) return `has the unknown field "${stray}". Remove it, or fix its spelling`;
  if (typeof name !== "string" || !/^[\w.:/-]{1,128}$/.test(name)) return "needs a name of letters, digits and _ - .";
  if (typeof description !== "string") return "needs text as its description";
  if (!schema?.["~standard"]?.jsonSchema) return "needs a schema: Zod 4, or a Standard Schema that yields JSON Schema";
  if (typeof apply !== "function") return "needs an apply function";
  if (!Number.isInteger(timeout) || timeout < 1 || timeout > PLAN_LIMITS.timeout)
    return `needs a timeout of 1 to ${PLAN_LIMITS.timeout} milliseconds`;
  return reviewFault(operation) ?? jsonSchemaOf(schema).faultIn(Object.keys(operation.witnessed ?? {}));
}

/** Checks the definition, and infers the type of its input from its schema. */
export function defineOperation<Input, Tx = unknown, State = unknown>(
  operation: Operation<Input, Tx, State>,
): Operation<Input, Tx, State> {
  const fault = typeof operation === "object" && operation ? faultOf(operation) : "must come from defineOperation";
  if (fault) throw new CustodyError("invalid-input", `The operation ${operation?.name ?? "given"} ${fault}.`);
  return operation;
}

const ANY_INPUT: Schema = { "~standard": { validate: (value) => ({ value }), jsonSchema: { input: () => ({}) } } };

/** An external operation that runs an existing tool behind a guard. It is cheap enough to make for each call. */
export function guardTool<Input>(
  name: string,
  guard: Guard<Input>,
  execute: (input: Input, context: ApplyContext<undefined>) => unknown,
): Operation<Input, undefined> {
  return defineOperation<Input, undefined>({
    ...guard,
    name,
    schema: guard.schema ?? (ANY_INPUT as Schema<Input>),
    external: true,
    apply: async (input, context) => ({ result: await execute(input, context) }),
  });
}
