import * as z from "zod";
import { name, paging, scope, time } from "../core/fields.js";
import { LIMITS } from "../core/limits.js";
import { STATUSES } from "../core/vocabulary.js";
import { PLAN_STATUSES, planRecord } from "./actions.js";
import { status, version } from "./common.js";
import { named } from "./define.js";
import { erasureReceipt } from "./incidents.js";
import { hit, query } from "./memories.js";
import { rememberOptions, where } from "./metadata.js";

export const userOptions = z.strictObject({
  /** Where `add` writes. Every other call covers this scope and those below it. */
  scope,
  user: name,
});
export type UserOptions = z.input<typeof userOptions>;

const listedStatus = z.enum(STATUSES).exclude(["erased"]);

export const userListInput = z.strictObject({
  /** Default: `live` and `provisional`. What waits for the user to confirm it is `quarantined`. */
  status: z
    .union([listedStatus, z.literal("any"), z.array(listedStatus).min(1).max(STATUSES.length)], {
      error: `must be any, or one or a list of ${listedStatus.options.join(", ")}`,
    })
    .optional(),
  /** Ranks by these words, in one page. Without it the newest come first. */
  query: query.optional(),
  /** Only memories with this metadata. */
  where: where.optional(),
  ...paging,
});
export type UserListInput = z.input<typeof userListInput>;

export const typedMemory = rememberOptions.extend({
  /** What the user typed. Never pass a model's text here: it would count as theirs. */
  content: z.string().max(LIMITS.typedLength).regex(/\S/, "must not be blank"),
  /** When it stops being recalled. */
  expires: time.optional(),
  /** Whether a learner looks for older memories that this one replaces. Default: true if there is a learner. */
  learn: z.boolean().optional(),
});
export type TypedMemory = z.input<typeof typedMemory>;

const said = {
  text: z.string(),
  /** `null` for a message that was imported with no time. */
  at: z.string().nullable(),
  conversation: z.string().nullable(),
};

export const userQuote = named("UserQuote", () => z.strictObject(said));
export type UserQuote = z.output<typeof userQuote>;

export const userMemory = named("UserMemory", () =>
  hit
    .unwrap()
    .omit({ outdated: true })
    .extend({
      status,
      /** Whether other users can recall it. */
      shared: z.boolean(),
      /** Whether `confirm` would admit or restore it. */
      confirmable: z.boolean(),
      /** The user's own words that it rests on, newest first. None for a model's note, or a quote of a tool. */
      quotes: z.array(userQuote),
    }),
);
/** A memory as its user is shown it. */
export type UserMemory = z.output<typeof userMemory>;

export const userPlansInput = z.strictObject({
  /** Default: `needs_review`. */
  status: z.enum([...PLAN_STATUSES, "any"]).optional(),
  conversation: name.optional(),
  ...paging,
});
export type UserPlansInput = z.input<typeof userPlansInput>;

export const userPlan = named("UserPlan", () =>
  planRecord
    .unwrap()
    .pick({
      id: true,
      status: true,
      preview: true,
      earlierPreview: true,
      unwitnessed: true,
      scope: true,
      conversation: true,
      basis: true,
      at: true,
      expires: true,
    })
    .extend({
      steps: z.array(z.strictObject({ op: z.string(), input: z.unknown() })),
      /** Whether `confirm` would approve it. */
      confirmable: z.boolean(),
      /** Give it to `confirm`, so that it approves only the plan as it is here. */
      version,
    }),
);
/** A plan as its user is shown it, without the host's values or a reviewer's name. */
export type UserPlan = z.output<typeof userPlan>;

export const userRuling = named("UserRuling", () =>
  z.strictObject({
    id: z.string(),
    /** The status of the memory or plan afterwards. */
    status: z.union([status, planRecord.unwrap().shape.status]),
    /** The ledger entry, or `null` if nothing changed. */
    entry: z.int().nullable(),
  }),
);
export type UserRuling = z.output<typeof userRuling>;

/** The reason that the ledger gives for an erasure by a user, unless the host gives another. */
export const USERS_REQUEST = "The user asked for it.";

export const userReceipt = named("UserReceipt", () =>
  erasureReceipt.unwrap().pick({
    preview: true,
    entry: true,
    at: true,
    erased: true,
    heldIds: true,
    scrubbed: true,
    outside: true,
    hostReceipts: true,
    warnings: true,
  }),
);
/** An erasure's receipt, less what it says of other users' memories. */
export type UserReceipt = z.output<typeof userReceipt>;

export const USER_EXPORT_FORMAT = "agent-custody-user-export";

export const userExportPage = named("UserExportPage", () =>
  z.strictObject({
    format: z.literal(USER_EXPORT_FORMAT),
    version: z.literal(1),
    scope: z.string(),
    user: z.string(),
    at: z.string(),
    /** Oldest first, in every status but `erased`. A fact has a record for each time that it was said. */
    memories: z.array(userMemory),
    /** What the user wrote, as far as its text is still kept. Oldest first. */
    messages: z.array(z.strictObject({ id: z.string(), scope: z.string(), ...said })),
    /** Pass it as `after` for the next page. `null` on the last. */
    next: z.string().nullable(),
  }),
);
export type UserExportPage = z.output<typeof userExportPage>;
export type UserExport = Omit<UserExportPage, "next">;
