import type { Approver, ReviewSetting } from "./actions.js";

export type MaybePromise<T> = T | Promise<T>;

type Validated<Output> =
  | { readonly value: Output; readonly issues?: undefined }
  | { readonly issues: readonly { readonly message: string; readonly path?: readonly unknown[] | undefined }[] };

/** A Standard Schema that also yields JSON Schema, as Zod's do. */
export interface Schema<Output = unknown> {
  readonly "~standard": {
    readonly validate: (value: unknown) => MaybePromise<Validated<Output>>;
    readonly jsonSchema: { readonly input: (options: { target: "draft-2020-12" }) => Record<string, unknown> };
    readonly types?: { readonly output: Output } | undefined;
  };
}

/** What is wrong, worded so that a model can fix it. Nothing, or a list with no text in it, means that all is well. */
// biome-ignore lint/suspicious/noConfusingVoidType: a check that finds nothing need not return.
export type Findings = string | readonly (string | false | null | undefined)[] | null | undefined | void;

export interface CheckContext<Tx = unknown> {
  /** The host's transaction. An external operation has none. */
  tx: Tx;
  /** The person who asked, as the host named them. */
  user: string | undefined;
  scope: string;
}

export interface ApplyContext<Tx = unknown> extends CheckContext<Tx> {
  /** The same for every repeat of this request. Pass it to an outside API as its idempotency key. */
  key: string;
  /** Aborts when an external operation runs out of time. */
  signal: AbortSignal;
}

/** Each is kept as JSON. */
export interface Change<State = unknown> {
  before?: State;
  after?: State;
  result?: unknown;
}

export type UndoContext<Tx = unknown, State = unknown> = ApplyContext<Tx> & Required<Change<State>>;

export interface Operation<Input = unknown, Tx = unknown, State = unknown> {
  name: string;
  /** For the model. Default: the schema's description, or else the name. */
  description?: string;
  schema: Schema<Input>;
  /** Business rules that need no data. */
  validate?(input: Input): MaybePromise<Findings>;
  /** References and permissions. It runs when planning, and again in the transaction that applies. */
  check?(input: Input, context: CheckContext<Tx>): MaybePromise<Findings>;
  /**
   * One line for a reviewer. Default: the name and the input. It runs again before an approved plan is applied, and
   * if it reads differently the plan goes back to review. So it must not hold the time of day.
   */
  preview?(input: Input, context: CheckContext<Tx>): MaybePromise<string>;
  /** Makes the change, through `tx` alone unless it is external. `{ refused }` says that nothing was changed. */
  apply(input: Input, context: ApplyContext<Tx>): MaybePromise<Change<State> | { refused: string }>;
  /**
   * The data as it is now, in the shape of `after`. An undo is refused unless the two are equal.
   * Default: the `before` that `apply` returns when it is rehearsed once more.
   */
  current?(input: Input, context: UndoContext<Tx, State>): MaybePromise<unknown>;
  /** Puts `before` back, or says why it will not. */
  undo?(input: Input, context: UndoContext<Tx, State>): MaybePromise<Findings>;
  /**
   * When a person must approve a model's plan. Default: `untrusted`, when its conversation holds an untrusted class.
   * With `unwitnessed`, when one of its `witnessed` arguments does not hold.
   */
  review?: ReviewSetting;
  /** `user` lets the conversation's user confirm a held plan. Default: only a reviewer can. */
  approver?: Approver;
  /** Arguments that must have been witnessed from one of these classes, by path: `payee`, `items.*.id`. */
  witnessed?: Readonly<Record<string, readonly string[]>>;
  /** It calls an outside API, so it has no transaction, and is the only step of its plan. */
  external?: boolean;
  /** Milliseconds after which its worker counts as lost. Default: 30,000. */
  timeout?: number;
}

/** The host's own database: its transactions, and a table of receipts with a unique key. */
export interface Host<Tx = unknown> {
  /** Commits if `work` returns, and rolls back if it throws. It may run `work` again after a rollback. */
  transaction<T>(work: (tx: Tx) => MaybePromise<T>): Promise<T>;
  /** Inserts a receipt, unless the key has one: then it returns that one. */
  claim(tx: Tx, key: string, receipt: string): MaybePromise<string | undefined>;
  /** Replaces the receipt that this transaction claimed. */
  record(tx: Tx, key: string, receipt: string): MaybePromise<unknown>;
  /** Sets a savepoint, and returns the way to roll back to it. Without it, every `undo` needs a `current`. */
  savepoint?(tx: Tx): MaybePromise<() => MaybePromise<unknown>>;
}

export interface ActionOptions {
  /** The typed operations that plans may use. */
  operations?: readonly Operation[];
  /** The database that the operations change. Needed unless every operation is external. */
  host?: Host;
}

/** Checks for a tool that the host already has. Without a schema, any JSON input decodes. */
export type Guard<Input = unknown> = Partial<
  Pick<
    Operation<Input, undefined>,
    "description" | "schema" | "validate" | "check" | "preview" | "review" | "approver" | "witnessed" | "timeout"
  >
>;
