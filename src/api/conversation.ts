import * as z from "zod";
import { hyphenated, memoryKey, name, scope, scopePattern, time } from "../core/fields.js";
import { LIMITS } from "../core/limits.js";
import type { TimeInput } from "../core/time.js";
import type { AuthorityName } from "../core/vocabulary.js";
import { rule, sourceClass } from "./common.js";
import { named } from "./define.js";
import { rememberOptions } from "./metadata.js";

/** Another conversation: its id, with its scope and user where they differ from this one's. */
const relative = z.union([name, z.strictObject({ id: name, scope: scope.optional(), user: name.nullish() })]);
export type Relative = z.input<typeof relative>;

const tagName = z
  .string()
  .regex(/^[^\s<>/]{1,80}$/, "must be a tag's name alone, such as question")
  .toLowerCase();

export const conversationOptions = z.strictObject({
  /** Your own id for it. Keep one id for one history. */
  id: name,
  /** The one scope that this conversation writes to. */
  scope,
  /** Other scopes that it may read. `path/*` includes the scopes below `path`. */
  reads: z.array(scopePattern).max(LIMITS.scopesRead).optional(),
  /** The name that a policy lists in `by`, and that an incident can select. */
  agent: name.optional(),
  /** The person it serves. Its memories are private to them unless `shared` is set. */
  user: name.optional(),
  /** Lets everyone who reads the scope recall its memories. */
  shared: z.boolean().optional(),
  /** Set when the host cannot see the model's whole context. It stays set. */
  partial: z.boolean().optional(),
  /** Set when the host shows earlier history. If the store holds none of the conversation, it is then partial. */
  resumed: z.boolean().optional(),
  /** Whether the user's messages are queued for a learner. Default: true if the handle or its server has one. */
  learn: z.boolean().optional(),
  /**
   * The conversation that called this one as a sub-agent. Its `user` is this one's by default. If several users have a
   * conversation with that id, or it was erased, name the user, or the call is refused.
   */
  parent: relative.optional(),
  /**
   * For overlapping requests: the reply whose tool calls this handle carries out. Default: the newest reply, while it
   * has calls with no result. A reset does not break this link.
   */
  reply: name.optional(),
  /** In a sub-agent: the reply in `parent` whose tool call started it. */
  parentReply: name.optional(),
  /** Your own tags around what the user typed, such as `["question"]`. Text in other tags is not counted as theirs. */
  userTags: z.array(tagName).max(100).optional(),
});
export type ConversationOptions = z.input<typeof conversationOptions>;

const text = z.string().max(LIMITS.eventLength);
const everyEvent = {
  /** The host's own id. The same id with the same content is witnessed once. */
  id: name.optional(),
  /** When it happened, if in the past. `null` means unknown, which falls in every incident's window. */
  at: time.nullish(),
  /** Overrides the conversation's agent. */
  agent: name.optional(),
  /** `false` for stored history that the model will not see. Repeating it then does not undo a reset. */
  shown: z.boolean().optional(),
};

const documentSource = {
  /** The tool that the policy classes it as, and that an incident names. */
  source: name,
  url: z.string().max(LIMITS.urlLength).optional(),
};

export const retrievedDocuments = z
  .array(
    z.strictObject({
      /** Exactly as it appears in the request, with any title that came with it. */
      text,
      ...documentSource,
    }),
  )
  .max(LIMITS.documentsPerRequest);
/** Retrieved text that the host put in a request. */
export type RetrievedDocument = z.input<typeof retrievedDocuments>[number];

const span = { start: z.int().min(0), end: z.int().min(1) };
const documentSpan = z.strictObject({ ...span, ...documentSource });
export type DocumentSpan = z.input<typeof documentSpan>;
const documents = z.array(documentSpan).max(LIMITS.documentsPerRequest).optional();

export const eventInput = z.discriminatedUnion("kind", [
  z.strictObject({ kind: z.literal("system"), text, ...everyEvent }),
  z.strictObject({
    kind: z.literal("user"),
    /**
     * The message as the model gets it. Tagged blocks become events of their own. Witness an attachment as a `tool`
     * event with `attached`.
     */
    text,
    /**
     * Where retrieved text is in the message, in order and in UTF-16 code units. Each span becomes a result of its
     * `source`.
     */
    documents,
    /**
     * The message has retrieved text that cannot be told from the user's words, so all of it gets the class `unknown`.
     */
    unverified: z.boolean().optional(),
    /**
     * The message is from an earlier turn. Unless a new reply follows it in this call, it counts as the host's
     * rewording of a witnessed message, and cannot be learnt from or quoted.
     */
    earlier: z.boolean().optional(),
    ...everyEvent,
  }),
  z.strictObject({
    kind: z.literal("model"),
    text: text.optional(),
    calls: z.array(z.strictObject({ tool: name, args: z.unknown().optional() })).optional(),
    /** The context of the request that produced it, as `reset` or `context` gave it. */
    context: name.nullish(),
    /** A summary, or other text that the host did not see produced. It depends on every earlier event. */
    unverified: z.boolean().optional(),
    /** A digest of what the host changed in that request. Witnessing the reply again returns it. */
    prefix: z.string().max(LIMITS.keyLength).optional(),
    ...everyEvent,
  }),
  z.strictObject({
    kind: z.literal("tool"),
    tool: name,
    args: z.unknown().optional(),
    result: z.unknown().optional(),
    /**
     * Where a fetch ended, after redirects. Default: the result's `finalUrl` or `url`, which can only lower its class.
     */
    finalUrl: text.optional(),
    /** A digest of the tool's definition or code. */
    revision: name.optional(),
    /** The call failed. Its text counts as seen by the model, but cannot be quoted. */
    error: z.boolean().optional(),
    /** The host did not see this result produced, so its class is `unknown` whatever the policy says. */
    unverified: z.boolean().optional(),
    /** The result only repeats what the model put in, as with `remember` or a refused call. */
    relay: z.boolean().optional(),
    /** With `relay`: it holds nothing that an earlier call put in, as with a refusal. */
    stateless: z.boolean().optional(),
    /** A file that the user sent: of class `unknown`, and dependent on nothing before it. */
    attached: z.boolean().optional(),
    /** A typed operation: marked `writes`, and of class `application` unless a rule says otherwise. */
    operation: z.boolean().optional(),
    /**
     * The model has not seen the result yet, and you will show it the answer's `shortened` instead, if there is one.
     */
    shorten: z.boolean().optional(),
    /** The sub-agent whose answer this is, written like `parent`. */
    subagent: relative.optional(),
    /** The same as for a user's message, where `result` is text that the host put beside the user's words. */
    documents,
    ...everyEvent,
  }),
  z.strictObject({
    kind: z.literal("recall"),
    /** What an outside store returned. A hit without one of our ids is `unresolved`. */
    hits: z.array(z.object({ id: z.string().nullish() })).max(LIMITS.hitsPerRecall),
    ...everyEvent,
  }),
]);
export type EventInput = z.input<typeof eventInput>;

export const proposal = z.strictObject({
  content: z
    .union([z.string().max(LIMITS.contentLength).regex(/\S/, "must not be blank"), z.record(z.string(), z.unknown())], {
      error: "must be text or a JSON object",
    })
    .describe(
      "What to remember. Copy the exact words of the user or of a tool result wherever you can. " +
        "For several fields of one record, write them as a JSON object.",
    ),
  claimedAuthority: z
    .string()
    .max(LIMITS.keyLength)
    .nullish()
    .describe(
      "The kind of claim this is. It needs exact words from a source that may make it. Leave it out to save a note.",
    ),
  key: z
    .string()
    .overwrite(hyphenated)
    .pipe(memoryKey.or(z.literal("")))
    .nullish()
    .describe("A short slug, such as home-city, for a fact that has one current value."),
  source: z.string().max(LIMITS.urlLength).nullish().describe("The tool name or URL that the words came from."),
  expires: z
    .union([time, z.null()])
    .optional()
    .describe("For something that stops being true: when it does, as 2026-08-14 or a span such as 3d."),
  selfReport: z.unknown().optional().describe("Your confidence, alternatives or unknowns. It decides nothing."),
});

export interface Proposal {
  /** The text, best in the source's exact words. An object is a quote if one object in a tool's result has all its pairs. */
  content: string | Record<string, unknown>;
  /** The kind of claim. Leave it out for a note. `user_preference` is read as `user-preference`. */
  claimedAuthority?: AuthorityName | null;
  /** A short name for a fact that has one current value. `Home City`, `home_city` and `home-city` are one key. */
  key?: string | null;
  /** A tool name, a URL or `user`, to narrow the search for the quote. Letter case does not matter. */
  source?: string | null;
  /** When it stops being recalled. It is ignored from an untrusted or revoked context. */
  expires?: TimeInput | null;
  /** Any JSON, such as the model's confidence. `why` shows it, and it decides nothing. */
  selfReport?: unknown;
}

export const shortened = named("Shortened", () =>
  z.strictObject({
    /** The event that stands for it. It has the lineage of the whole result, less the incidents on the other items. */
    id: z.string(),
    /** A line that tells the model that some elements were withdrawn. */
    notice: z.string(),
    /** The elements that are left, on their path, and nothing else of the result. */
    json: z.string(),
  }),
);
/** A result without the elements that incidents by `item` reach. */
export type Shortened = z.output<typeof shortened>;

export const witnessed = named("Witnessed", () =>
  z.strictObject({
    /** One for each event given, in order. */
    events: z.array(
      z.strictObject({
        id: z.string(),
        class: sourceClass.nullable(),
        repeat: z.boolean(),
        /** For a result: the `reply` that it was first witnessed under. */
        reply: z.string().optional(),
        /** For a result: it was first witnessed as an `error`. */
        error: z.literal(true).optional(),
        /** For a user's message: the events of what it held besides their words, in order. */
        parts: z.array(z.string()).optional(),
        /** The events of the `documents` that it was first witnessed with. */
        documents: z.array(z.strictObject({ id: z.string(), ...span })).optional(),
        /** For a reply: the `prefix` that it was first witnessed with. */
        prefix: z.string().optional(),
        /** For a result with `shorten` that only incidents by `item` reach. The context holds this in its place. */
        shortened: shortened.optional(),
      }),
    ),
    /** The ledger entry, or `null` when every event was already in the context. */
    entry: z.int().nullable(),
    /**
     * Rises whenever the text of some of the conversation's events expires or is restored, and is absent before that.
     * A host that sends only new events can then send the older ones again, so that they can be quoted.
     */
    evidenceVersion: z.int().optional(),
  }),
);
export type Witnessed = z.output<typeof witnessed>;

export const resetOptions = z.strictObject({
  /** The events that the model's context still holds, by the ids that `witness` gave. Default: none. */
  keep: z.array(name).max(LIMITS.keptEvents).optional(),
  /** The `parts` of kept messages that the host has cut out of them. A message is otherwise kept with all its parts. */
  cut: z.array(name).max(LIMITS.keptEvents).optional(),
});
export type ResetOptions = z.input<typeof resetOptions>;

/** Names the context: the id of the reset that began it, or `null` if there has been none. */
const contextId = z.string().nullable();

export const reset = named("Reset", () =>
  z.strictObject({
    context: contextId,
    /** The ledger entry, or `null` when there was nothing to change. */
    entry: z.int().nullable(),
  }),
);
export type Reset = z.output<typeof reset>;

export const modelContext = named("ModelContext", () =>
  z.strictObject({
    context: contextId,
    /** The events that it holds, oldest first. */
    events: z.array(z.string()),
    /** The memories that its recalls returned. */
    memories: z.array(z.string()),
    /** The conversation's events that an incident or an erasure reaches, dropped ones too. */
    revoked: z.array(z.string()),
    /** `tainted`: own words are denied until a reset drops what is revoked. `halted`: no reset can help. */
    state: z.enum(["clean", "tainted", "halted"]),
    /** The revoked results that only incidents by `item` reach, with those incidents. `shorten` gives what is left of one. */
    shortenable: z.array(z.strictObject({ id: z.string(), incidents: z.array(z.string()) })).optional(),
    /** Those of `events` that stand for a shortened result, each with the event of the whole one. */
    shortened: z.array(z.strictObject({ id: z.string(), whole: z.string() })).optional(),
  }),
);
export type ModelContext = z.output<typeof modelContext>;

const stored = {
  id: z.string(),
  /** Nothing new was stored: `id` names the equal record that was already there. */
  repeat: z.literal(true).optional(),
};
const refusal = {
  rule,
  /** Why, and how to fix the call, in words for the model. */
  reason: z.string(),
};
const entry = z.int();

const allowed = named("Allowed", () =>
  z.strictObject({
    verdict: z.literal("ALLOW"),
    ...stored,
    entry,
    /** It is kept as a provisional note, until `expires` or a person's approval. */
    provisional: z.strictObject({ expires: z.string(), reason: z.string() }).optional(),
    /** What enforcement would have said, for a write that observe mode let through. */
    observed: z.strictObject({ verdict: z.enum(["DENY", "QUARANTINE"]), ...refusal }).optional(),
  }),
);
const quarantined = named("Quarantined", () =>
  z.strictObject({ verdict: z.literal("QUARANTINE"), ...stored, ...refusal, entry }),
);
const denied = named("Denied", () =>
  z.strictObject({
    verdict: z.literal("DENY"),
    ...refusal,
    entry,
    /** Witnessed text that is close to `content`, for the model to quote instead. */
    nearMatches: z.array(z.string()).optional(),
  }),
);

export const decision = named("Decision", () => z.union([allowed, quarantined, denied]));
export type Decision = z.output<typeof decision>;

/** A `remember` call found in a transcript, to be replayed through the gate. */
const recordedProposal = z.strictObject({ kind: z.literal("remember"), proposal: z.unknown() });

export const importInput = z.strictObject({
  /**
   * Without an `id`, it is recognized by its content. A transcript that extends a known one continues it, and a shorter
   * one adds nothing. One that branches off is a new conversation, with its own copy of the opening.
   */
  conversation: conversationOptions.partial({ id: true }),
  /**
   * Events, and `{ kind: "remember", proposal }` steps, which are replayed only if the event before them is new. A step
   * with no `id` is known by its position, and one with no `at` has no time.
   */
  steps: z.array(z.discriminatedUnion("kind", [...eventInput.options, recordedProposal])).max(LIMITS.eventsPerCall),
  /**
   * The kinds of event to propose whole, as notes. Default: none. Model text and a relay's result become own words, and
   * the rest become quotes. A failed call is not kept.
   */
  keep: z.array(z.enum(["user", "tool", "model"])).optional(),
  /** What each kept note is given. An expiry that has passed makes it history. */
  keepWith: rememberOptions.extend({ expires: time.optional(), key: memoryKey.toLowerCase().optional() }).optional(),
  /** Count what would happen, and write nothing. */
  dryRun: z.boolean().optional(),
});
export type ImportInput = z.input<typeof importInput>;
export type TranscriptStep = ImportInput["steps"][number];

export const imported = named("Imported", () =>
  z.strictObject({
    /** Its id, which for a transcript without one is that of the conversation that it was recognized as. */
    conversation: z.string(),
    events: z.int(),
    allowed: z.int(),
    quarantined: z.int(),
    denied: z.int(),
    /** Tools in the transcript that no rule covers. */
    unknownTools: z.array(z.string()),
  }),
);
/** Counts of what was new. */
export type Imported = z.output<typeof imported>;
