declare const brand: unique symbol;

/** The kind of claim that a write makes, such as `security-policy`. */
export type Authority = string & { readonly [brand]: "Authority" };
/** What the policy says that an event's source is, such as `vendor-marketing`. */
export type SourceClass = string & { readonly [brand]: "SourceClass" };
/** An authority or a plain string, but never a source class. */
export type AuthorityName = string & { readonly [brand]?: "Authority" };

export const authority = (name: AuthorityName): Authority => name as Authority;
export const sourceClass = (name: string & { readonly [brand]?: "SourceClass" }): SourceClass => name as SourceClass;

/** What a memory without an authority is called. */
export const NOTE = authority("note");

export const USER_PREFERENCE = authority("user-preference");

export const USER = sourceClass("user");
export const APPLICATION = sourceClass("application");
export const RUNTIME = sourceClass("runtime");
export const REVIEWED = sourceClass("reviewed");
export const UNKNOWN = sourceClass("unknown");
export const UNRESOLVED = sourceClass("unresolved");
export const UNWITNESSED = sourceClass("unwitnessed");

/** The events that a host reports. The engine adds the others. */
export const WITNESSED_KINDS = ["system", "user", "tool", "model", "recall"] as const;

/**
 * A `reset` begins a context, and its parents are the events that it keeps. The `history` just before it stands for
 * every earlier event, and a `reshown` brings dropped events back. A `shortened` stands for its parent, a result, as
 * shown with only some of its items. They only carry lineage, and are no source.
 */
export const RESET_KINDS = ["history", "reset", "reshown", "shortened"] as const;

/**
 * A `handoff` stands for a whole context at the moment that it passed to or from a sub-agent,
 * and a `gap` for whatever the host of a partial conversation could not see.
 */
export const EVENT_KINDS = [...WITNESSED_KINDS, "handoff", "gap", ...RESET_KINDS] as const;
export type EventKind = (typeof EVENT_KINDS)[number];
export const NODE_KINDS = [...EVENT_KINDS, "memory", "plan"] as const;
export type NodeKind = (typeof NODE_KINDS)[number];

/** How the name of a source starts if its records are the memories of another store. */
export const IMPORT_PREFIX = "import:";

export const ORIGINS = ["USER", "TOOL", "MODEL", "DERIVED"] as const;
export type Origin = (typeof ORIGINS)[number];

/** The origins whose text is a witnessed source's, word for word. */
export const QUOTE_ORIGINS: readonly Origin[] = ["USER", "TOOL"];
export const isQuote = (origin: Origin): boolean => QUOTE_ORIGINS.includes(origin);

export const VERDICTS = ["ALLOW", "QUARANTINE", "DENY"] as const;
export type Verdict = (typeof VERDICTS)[number];

export const STATUSES = [
  "live",
  "provisional",
  "superseded",
  "expired",
  "forgotten",
  "quarantined",
  "revoked",
  "erased",
] as const;
export type Status = (typeof STATUSES)[number];

/** Whether a recall can return a memory with this status, without being asked for history. */
export const isRecalled = (status: Status): boolean => status === "live" || status === "provisional";

/** How a memory is hidden without a key: a newer fact took its place, or its user asked to forget it. */
export type HidingKind = "replaced" | "forgotten";

export const RULES = [
  "malformed",
  "unknown-authority",
  "writer-not-authorized",
  "source-not-witnessed",
  "source-cannot-establish-authority",
  "evidence-required",
  "revoked-source",
  "untrusted-basis",
  "review-required",
  "resembles-erased",
  "context-withheld",
] as const;
export type Rule = (typeof RULES)[number];

export const HOLDS = [
  "pending",
  "observed",
  "approved",
  "rejected",
  "expired",
  "confirmed",
  "declined",
  "provisional",
  "suspended",
] as const;
/**
 * Where a memory stands in review. An `observed` one is recalled until enforcement starts, and is then pending.
 * A reviewer approves or rejects it, and its own user confirms or declines it. A `provisional` one is recalled
 * without review, and is `suspended` while the policy does not list its classes.
 */
export type Hold = (typeof HOLDS)[number];

export const isEvent = (kind: NodeKind): kind is EventKind => kind !== "memory" && kind !== "plan";

export const isWitnessed = (kind: NodeKind): boolean => (WITNESSED_KINDS as readonly string[]).includes(kind);

/** Whether a host is given the event's id, and can keep it in a reset. */
export const isNamedToHost = (kind: NodeKind): boolean => isWitnessed(kind) || kind === "shortened";

export const isResetMarker = (kind: NodeKind): boolean => (RESET_KINDS as readonly string[]).includes(kind);
