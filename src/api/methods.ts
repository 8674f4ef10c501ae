import type * as z from "zod";
import type { Subjects } from "./calls.js";
import type { CallDeclaration, MethodForm } from "./define.js";

/** No parameter for an input with no fields, and an optional one if every field is optional. */
type InputParameter<Input> = string extends keyof Input
  ? []
  : keyof Input extends never
    ? []
    : Partial<Input> extends Input
      ? [input?: Input]
      : [input: Input];

type Without<Input, Fields extends string> = { [Field in keyof Input as Exclude<Field, Fields>]: Input[Field] };

type Method<Declaration, Bound extends string> =
  Declaration extends CallDeclaration<infer Input, infer Result, infer Form>
    ? Form extends "id"
      ? (id: string, ...rest: InputParameter<Without<z.input<Input>, Bound | "id">>) => Promise<z.output<Result>>
      : (...input: InputParameter<Without<z.input<Input>, Bound>>) => Promise<z.output<Result>>
    : never;

/** The calls of a subject that declare a `method`. The handle itself fills in the `Bound` fields of their inputs. */
export type Methods<Subject extends keyof Subjects, Bound extends string = never> = {
  [Verb in keyof Subjects[Subject] as Subjects[Subject][Verb] extends { method?: infer Form }
    ? Form extends MethodForm
      ? Verb
      : never
    : never]: Method<Subjects[Subject][Verb], Bound>;
};
