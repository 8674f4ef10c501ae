import { type Call, type CallName, type Input, SUBJECTS, type Subjects } from "../api/calls.js";
import type { CallDeclaration } from "../api/define.js";
import type { Methods } from "../api/methods.js";

function methodOf(call: Call, name: CallName, { method, input }: CallDeclaration, bound: object | undefined): unknown {
  const send = (fields: object): unknown => call(name, (bound ? { ...fields, ...bound } : fields) as Input<CallName>);
  if (method === "id") return (id: string, rest?: object) => send({ ...rest, id });
  // It may be handed to a timer or a promise as it is, and those pass arguments of their own.
  if (Object.keys(input.shape).length === 0) return () => send({});
  return (fields: object = {}) => send(fields);
}

/** The calls of a subject that declare a `method`. `bound` is added to every input. */
export function methodsOf<Subject extends keyof Subjects, Bound extends string = never>(
  call: Call,
  subject: Subject,
  bound?: Record<Bound, unknown>,
): Methods<Subject, Bound> {
  const methods: Record<string, unknown> = {};
  for (const [verb, declaration] of Object.entries<CallDeclaration>(SUBJECTS[subject])) {
    if (declaration.method) methods[verb] = methodOf(call, `${subject}.${verb}` as CallName, declaration, bound);
  }
  return methods as Methods<Subject, Bound>;
}
