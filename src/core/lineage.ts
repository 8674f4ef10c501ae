import { type Classification, UNCLASSIFIED } from "./sources.js";
import { APPLICATION, type EventKind, type SourceClass, UNKNOWN, UNRESOLVED, UNWITNESSED, USER } from "./vocabulary.js";

/** What the host or the runtime knew of an event, beyond its source. Kept, so that a policy can be replayed. */
export type Mark = "error" | "operation" | "relay" | "unresolved" | "unverified";

export interface Placement {
  /** The class that this event adds to a basis. */
  class: SourceClass | null;
  /** Whether it depends on every earlier event of its conversation. */
  contextual: boolean;
  quotable: boolean;
}

const FROM_CONTEXT: Placement = { class: null, contextual: true, quotable: false };

function placeToolResult(marks: readonly Mark[], rule: Classification | undefined): Placement {
  if (marks.includes("relay")) return FROM_CONTEXT;
  const operation = marks.includes("operation");
  const fallback = operation ? { class: APPLICATION, writes: true } : UNCLASSIFIED;
  const source = marks.includes("unverified") ? UNCLASSIFIED : (rule ?? fallback);
  if (source.class === null) return FROM_CONTEXT;
  // An error message tends to repeat the call's arguments.
  const failed = marks.includes("error");
  return {
    class: source.class,
    contextual: source.class === UNKNOWN || source.writes || operation || failed,
    quotable: !failed,
  };
}

/** The rules of lineage: where an event stands, given what it is and what the policy says of its tool. */
export function placeEvent(kind: EventKind, marks: readonly Mark[], rule?: Classification): Placement {
  switch (kind) {
    case "user":
      return { class: USER, contextual: false, quotable: true };
    case "tool":
      return placeToolResult(marks, rule);
    case "recall":
      return { class: marks.includes("unresolved") ? UNRESOLVED : null, contextual: false, quotable: false };
    case "gap":
      return { class: UNWITNESSED, contextual: false, quotable: false };
    case "system":
      return { class: null, contextual: false, quotable: false };
    case "model":
    case "handoff":
      return FROM_CONTEXT;
  }
}

/** The numbers of the incidents that reach a record. */
export type Hits = readonly number[];
export const NO_HITS: Hits = [];

export function mergeHits(a: Hits, b: Hits): Hits {
  if (a.length === 0) return b;
  return b.every((incident) => a.includes(incident)) ? a : [...new Set([...a, ...b])];
}
