import type { HidingKind } from "../core/vocabulary.js";
import { int, maybe, type RowOf, replacing, table, text } from "./columns.js";

/** What hides a memory, besides a key. It counts only while its cause is not revoked. */
export const hiding = table({
  name: "hiding",
  columns: {
    memory: int(),
    kind: text<HidingKind>(),
    /** The `fact` that replaced it, or the user's message that asked to forget it. */
    cause: int(),
  },
  key: ["memory", "kind", "cause"],
  indexes: ["(cause)"],
});

/** Each user's message that was ever queued for a learner. The row outlives the work, so that it is done once. */
export const learningTask = table({
  name: "learning_task",
  columns: {
    /** The message or, for `compare`, the fact. */
    id: int(),
    conv: int(),
    scope: text(),
    owner: text(),
    /** When the user said it, or 0 if that is unknown. */
    said: int(),
    witnessed: int(),
    /**
     * Whether to take its facts, to read it with the reply before it, only to do again what it asks to forget, or only
     * to compare a fact that is stored already, because the user typed it or it has been restored.
     */
    step: text<"facts" | "unclear" | "forget" | "compare">(),
    /** Lower goes first. */
    priority: int(),
    /** How many characters of a long message are done. */
    progress: int(),
    attempts: int(),
    /** When it may next be claimed, or null once nothing is left to do. */
    due: maybe(int()),
    /** If it asked to forget something: the newest node when that was last done. */
    forgot_through: maybe(int()),
  },
  key: ["id"],
  indexes: [
    "(conv, id)",
    "(priority, due) WHERE due IS NOT NULL",
    "(owner, scope, priority, said, id) WHERE due IS NOT NULL",
    "(owner, scope, said) WHERE forgot_through IS NOT NULL",
  ],
  merge: replacing("witnessed", "step", "priority", "progress", "attempts", "due", "forgot_through"),
});

/** One worker at a time learns about a user, so that each fact is compared with all those before it. */
export const learningLease = table({
  name: "learning_lease",
  columns: {
    owner: text(),
    scope: text(),
    id: text(),
    expires: int(),
    /** JSON: the ids and offsets of the messages that the worker was given. */
    batch: text(),
  },
  key: ["owner", "scope"],
  merge: replacing("id", "expires", "batch"),
});

export type HidingRow = RowOf<typeof hiding>;
export type LearningTaskRow = RowOf<typeof learningTask>;
export type LearningLeaseRow = RowOf<typeof learningLease>;
