import { type Classification, UNCLASSIFIED } from "./sources.js";
import {
  APPLICATION,
  type EventKind,
  type NodeKind,
  type SourceClass,
  UNKNOWN,
  UNRESOLVED,
  UNWITNESSED,
  USER,
} from "./vocabulary.js";

/** What the host or the runtime knew of an event, beyond its source. Kept, so that a policy can be replayed. */
export type Mark =
  | "error"
  | "operation"
  | "relay"
  | "unresolved"
  | "unverified"
  /** On a turn's recalled block, for each memory that it showed as outdated. */
  | `outdated:${number}`
  /** On such a block, for each memory of which it showed a passage: its id, and where that starts and ends. */
  | `passage:${number}:${number}:${number}`
  /** On a file that the user sent. */
  | "attached"
  /** On text that came in a user's message. The next event without this mark stands for the whole message. */
  | "part"
  /** On a retrieved document in a user's message: where it starts and ends there. */
  | `span:${number}:${number}`
  /** On a reply, once for each call that it makes. */
  | "call"
  /** On the result of a tool that can hand back later what it is given, and on a reply that calls one. */
  | "stateful"
  /** On a relay that holds nothing from an earlier call. */
  | "stateless"
  /** On a fact from a learner that saw only the user's messages. Not even a `strict` incident reaches it otherwise. */
  | "isolated";

export interface Placement {
  /** The class that this event adds to a basis. */
  class: SourceClass | null;
  /** Whether it depends on every earlier event of its conversation. */
  contextual: boolean;
}

const FROM_CONTEXT: Placement = { class: null, contextual: true };

function placeToolResult(marks: readonly Mark[], rule: Classification | undefined): Placement {
  if (marks.includes("relay")) return FROM_CONTEXT;
  if (marks.includes("attached")) return { class: UNKNOWN, contextual: false };
  const operation = marks.includes("operation");
  const fallback = operation ? { class: APPLICATION, writes: true } : UNCLASSIFIED;
  const source = marks.includes("unverified") ? UNCLASSIFIED : (rule ?? fallback);
  if (source.class === null) return FROM_CONTEXT;
  // An error message tends to repeat the call's arguments.
  const failed = marks.includes("error");
  return {
    class: source.class,
    contextual: source.class === UNKNOWN || source.writes || operation || failed,
  };
}

/** The rules of lineage: where an event stands, given what it is and what the policy says of its tool. */
export function placeEvent(kind: EventKind, marks: readonly Mark[], rule?: Classification): Placement {
  switch (kind) {
    case "user":
      return { class: USER, contextual: false };
    case "tool":
      return placeToolResult(marks, rule);
    case "recall":
      return { class: marks.includes("unresolved") ? UNRESOLVED : null, contextual: false };
    case "gap":
      return { class: UNWITNESSED, contextual: false };
    case "system":
    case "reset":
    case "reshown":
    case "shortened":
      return { class: null, contextual: false };
    case "model":
    case "handoff":
    case "history":
      return FROM_CONTEXT;
  }
}

const NOT_ITS_DATA: readonly Mark[] = ["relay", "attached", "unverified", "error"];

/** The rule by which a result is read field by field, if it has one and the result is the tool's own data. */
export function layoutRule(marks: readonly Mark[], rule: Classification | undefined): Classification | undefined {
  const hasLayout = rule?.fields !== undefined || rule?.item !== undefined;
  return hasLayout && !marks.some((mark) => NOT_ITS_DATA.includes(mark)) ? rule : undefined;
}

const MEMORY_TOOLS: readonly (string | null)[] = ["remember", "recall", "why"];

/** Whether a result may carry what an earlier call put in. `toolKeepsState` is what the policy says of its tool. */
export function isStatefulResult(tool: string | null, marks: readonly Mark[], toolKeepsState: boolean): boolean {
  if (marks.includes("stateless") || (marks.includes("relay") && MEMORY_TOOLS.includes(tool))) return false;
  return toolKeepsState || marks.includes("relay") || marks.includes("operation");
}

export const marksOf = (event: { marks: string }): Mark[] =>
  event.marks === "" ? [] : (event.marks.split(",") as Mark[]);

/** Whether a memory may quote the event. A relay only hands back the model's words, and an error tends to. */
export const isQuotable = (event: { kind: NodeKind; class: SourceClass | null; marks: string }): boolean =>
  (event.kind === "user" || event.kind === "tool") && event.class !== null && !event.marks.includes("error");

/** The numbers of the incidents that reach a record. */
export type RevokedBy = readonly number[];
export const NOT_REVOKED: RevokedBy = [];

export function mergeRevokedBy(a: RevokedBy, b: RevokedBy): RevokedBy {
  if (a.length === 0) return b;
  return b.every((incident) => a.includes(incident)) ? a : [...new Set([...a, ...b])];
}
