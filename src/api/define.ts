import * as z from "zod";
import type { Role } from "./tokens.js";

/** What a call may do that the layers around the engine must follow up. */
export type CallEffect =
  /** A memory may be stored, or change its status. Attached mirrors are then brought up to date. */
  | "changes-memories"
  /** Unless its input says `preview`, it destroys text. A server then drops the answers that it keeps for retries. */
  | "erases-text"
  /** A token may stop being valid. A server then forgets the tokens that it has looked up. */
  | "ends-tokens"
  /** It revokes, restores, reviews, or changes what is trusted. Like the two above, it is signed before it returns. */
  | "changes-trust"
  /** Its result is a `Decision`, which a server counts in its metrics. */
  | "decides";

/** `input`: the method takes the input. `id`: it takes the id, and then the rest of the input. */
export type MethodForm = "input" | "id";

export interface CallDeclaration<
  Input extends z.ZodObject = z.ZodObject,
  Result extends z.ZodType = z.ZodType,
  Form extends MethodForm | undefined = MethodForm | undefined,
> {
  /** One line, for the OpenAPI document and the reference. */
  summary: string;
  /** Decodes every request. */
  input: Input;
  /** Gives the result its type and its place in the OpenAPI document. Only tests check results against it. */
  result: Result;
  /** Who may make the call over HTTP, besides an admin, who may make any. */
  roles: readonly Role[];
  /**
   * What a second delivery does. `fresh`: it is answered anew, since an old answer might hold revoked text.
   * `harmless`: it changes nothing more, on any server. `once`: it would act again, or fail because the first did not.
   */
  retry: "fresh" | "harmless" | "once";
  effects: readonly CallEffect[];
  /**
   * In bytes. Default: `HTTP_LIMITS.bodyBytes`. Whatever the library takes must fit: an outcome that could not be sent
   * would leave its plan applying for ever.
   */
  bodyLimit?: number;
  /** A list in the input whose items, if they have no `id`, get one made from the request's idempotency key. */
  idsFromKey?: string;
  /** Fields of the input that an agent's token may not give. */
  hostOnly?: readonly string[];
  /** Makes it a method of its subject on the handle, as `custody.trust.grant` is. */
  method?: Form;
}

export const defineCall = <
  Input extends z.ZodObject,
  Result extends z.ZodType,
  Form extends MethodForm | undefined = undefined,
>(
  declaration: CallDeclaration<Input, Result, Form>,
): CallDeclaration<Input, Result, Form> => declaration;

type CallEntries<Subjects> = {
  [Subject in keyof Subjects & string]: {
    [Verb in keyof Subjects[Subject] & string]: { name: `${Subject}.${Verb}`; declaration: Subjects[Subject][Verb] };
  }[keyof Subjects[Subject] & string];
}[keyof Subjects & string];

export type CallTable<Subjects> = { [Entry in CallEntries<Subjects> as Entry["name"]]: Entry["declaration"] };

/** Declarations by their full names: `{ trust: { grant } }` becomes `{ "trust.grant": grant }`. */
export function callTable<Subjects extends object>(subjects: Subjects): CallTable<Subjects> {
  const entries = Object.entries(subjects).flatMap(([subject, calls]) =>
    Object.entries(calls).map(([verb, declaration]) => [`${subject}.${verb}`, declaration]),
  );
  return Object.fromEntries(entries);
}

/** The name that each schema from `named` has among OpenAPI's components. */
export const SCHEMA_NAMES = new WeakMap<z.core.$ZodType, string>();

/** A result's schema. It is built on first use, so that it costs nothing at start-up. `unwrap()` it to extend it. */
export function named<Schema extends z.ZodType>(name: string, build: () => Schema): z.ZodLazy<Schema> {
  const schema = z.lazy(build);
  SCHEMA_NAMES.set(schema, name);
  return schema;
}
