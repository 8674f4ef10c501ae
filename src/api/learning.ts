import * as z from "zod";
import { name, scope } from "../core/fields.js";
import { named } from "./define.js";

/** Lengths count UTF-16 code units, and times are in milliseconds. */
export const LEARNING_LIMITS = {
  /** The new messages in one call of `extract`. */
  freshMessages: 10,
  /** Their length in all. A longer message is learnt in pieces. */
  freshLength: 8000,
  /** The earlier messages shown before them. */
  earlierMessages: 4,
  /** How much of each earlier message is shown. */
  earlierLength: 2000,
  /** The facts in one answer. */
  factsPerAnswer: 100,
  /** One fact. */
  factLength: 1000,
  /** The quotes of one fact. */
  quotesPerFact: 20,
  /** The memories shown in one call of `compare`. */
  knownMemories: 30,
  /** Milliseconds for one call of a learner, unless it sets its own `timeout`. */
  timeout: 60_000,
  /** Milliseconds that a learner's `timeout` may be set to. */
  longestTimeout: 3_600_000,
} as const;

export const learnerMessage = named("LearnerMessage", () =>
  z.strictObject({
    id: z.string(),
    role: z.enum(["user", "assistant"]),
    text: z.string(),
    at: z.string().nullable(),
    /** False for a message that is shown only so that the others can be understood. */
    fresh: z.boolean(),
  }),
);
export type LearnerMessage = z.output<typeof learnerMessage>;

export const knownMemory = named("KnownMemory", () =>
  z.strictObject({ id: z.string(), content: z.string(), at: z.string().nullable() }),
);
export type KnownMemory = z.output<typeof knownMemory>;

const listOf = <Item extends z.ZodType>(item: Item): z.ZodArray<Item> =>
  z.array(item).max(LEARNING_LIMITS.factsPerAnswer);

export const forgetRequest = z.strictObject({
  content: z.string().max(LEARNING_LIMITS.factLength).regex(/\S/, "must not be blank"),
  /** The words of the messages that it rests on. */
  quotes: z.array(z.string().max(LEARNING_LIMITS.freshLength)).max(LEARNING_LIMITS.quotesPerFact),
});
export type ForgetRequest = z.input<typeof forgetRequest>;

export const extractedFact = forgetRequest.extend({
  /** When it stops being true: a date, an ISO time, or a span from its message. */
  expires: z.string().max(100).nullish(),
  /** It holds in every conversation, as "always answer briefly" does. */
  standing: z.boolean().nullish(),
});
export type ExtractedFact = z.input<typeof extractedFact>;

export const extraction = z.strictObject({
  facts: listOf(extractedFact),
  forget: listOf(forgetRequest).nullish(),
  /** The ids of messages that may state a fact, but cannot be understood without the reply before them. */
  unclear: listOf(name).nullish(),
});
export type Extraction = z.input<typeof extraction>;

const memoryIds = z.array(name).max(1000);

export const comparison = z.strictObject({
  /** The known memory that says the same. */
  repeats: name.nullish(),
  /** The known memories that cannot be true beside it or, for a request to forget, that are meant. */
  replaces: memoryIds.nullish(),
});
export type Comparison = z.input<typeof comparison>;

export interface CompareInput {
  content: string;
  at: string | null;
  known: KnownMemory[];
  /** Set when `content` describes what the user asked to forget. */
  forget?: true;
}

export interface LearnerCallOptions {
  /** Aborts when the answer is no longer wanted. */
  signal: AbortSignal;
}

/** Writes facts about a user. It is shown only their own messages, so no tool or reply can steer it. */
export interface Learner {
  extract(input: { messages: LearnerMessage[] }, options?: LearnerCallOptions): Promise<Extraction>;
  compare(input: CompareInput, options?: LearnerCallOptions): Promise<Comparison>;
  /** How many milliseconds one call may take. Default: 60,000. */
  timeout?: number;
}

export interface LearnerOptions {
  /** Learns facts from the users' messages that this handle witnesses. */
  learner?: Learner;
}

export const learnInput = z.strictObject({
  /** This scope and those below it. Default: all. */
  scope: scope.optional(),
  user: name.optional(),
  /** Only messages that were witnessed at least this many milliseconds ago. */
  olderThan: z.int().min(0).optional(),
});
export type LearnInput = z.input<typeof learnInput>;

export const learnt = named("Learnt", () =>
  z.strictObject({
    /** How many messages were learnt from. */
    messages: z.int(),
    /** The ids of the facts that were stored. */
    facts: z.array(z.string()),
    /** The ids of the memories that they replaced. */
    replaced: z.array(z.string()),
    /** The ids of the memories that the user asked to forget. */
    forgotten: z.array(z.string()),
    /** How many messages the learner failed on. */
    failed: z.int(),
    /** How many still wait: for a retry, for another process, or for a learner. */
    pending: z.int(),
  }),
);
export type Learnt = z.output<typeof learnt>;

export const nothingLearnt = (pending = 0): Learnt => ({
  messages: 0,
  facts: [],
  replaced: [],
  forgotten: [],
  failed: 0,
  pending,
});

export const learningStatus = named("LearningStatus", () =>
  z.strictObject({
    /** Messages that wait to be learnt from, and since when the oldest has. */
    pending: z.int(),
    oldest: z.string().nullable(),
    /** Of those, the ones that the learner has failed on. */
    failing: z.int(),
    learnt: z.int(),
    /** Messages that will never be learnt from: the learner failed too often, or their text expired first. */
    missed: z.int(),
    /** Failed attempts, by cause. */
    failures: z.record(z.string(), z.int()),
    /** Facts that were dropped from an otherwise good answer, for a quote or an expiry that did not hold. */
    refused: z.int(),
  }),
);
export type LearningStatus = z.output<typeof learningStatus>;

// The rest passes between the engine and whoever runs the learner.

export const LEARNING_FAILURES = ["error", "timeout", "malformed", "unquoted", "abandoned"] as const;
export type LearningFailure = (typeof LEARNING_FAILURES)[number];

export const learningBatch = named("LearningBatch", () =>
  z.strictObject({
    lease: z.string(),
    /** `unclear` takes only the facts of an answer, and `forget` only its requests to forget. For `compare`, the message is a typed or restored fact, which is only compared. */
    step: z.enum(["facts", "unclear", "forget", "compare"]),
    /** How often these messages have failed before. */
    failures: z.int(),
    messages: z.array(learnerMessage),
  }),
);
export type LearningBatch = z.output<typeof learningBatch>;

/** A fact or a request to forget that passed the gate's checks, with what to compare it to. */
export const checkedStatement = named("CheckedStatement", () =>
  z.strictObject({
    /** The place in the batch of the last new message that it quotes, and that message's time. */
    place: z.int(),
    at: z.string().nullable(),
    /** The place of the first message that it quotes. */
    firstPlace: z.int(),
    /** The nearest of the user's facts, and of their other private memories. */
    facts: z.array(knownMemory),
    others: z.array(knownMemory),
  }),
);
export type CheckedStatement = z.output<typeof checkedStatement>;

/** How a submission names one of its own facts, which has no id yet. */
export const newFactId = (index: number): string => `new_${index}`;

export const statements = z.strictObject({ lease: name, facts: listOf(extractedFact), forget: listOf(forgetRequest) });

export const submission = z.strictObject({
  lease: name,
  facts: listOf(
    extractedFact.extend({
      ...comparison.shape,
      /** Another private memory, which is no fact, that says the same. */
      duplicates: name.nullish(),
    }),
  ),
  forget: listOf(forgetRequest.extend({ ids: memoryIds })),
  unclear: listOf(name),
  /** How many statements of the answer were left out, as they failed the checks. */
  refused: z.int().min(0).max(1000),
});
export type Submission = z.input<typeof submission>;
