import { setMaxListeners } from "node:events";
import type { Call, Input } from "../../api/calls.js";
import type { ConversationOptions } from "../../api/conversation.js";
import { type Learner, type LearningBatch, type Learnt, nothingLearnt } from "../../api/learning.js";
import { TIMED_OUT, withDeadline } from "../../platform/deadline.js";
import { Interrupted, LearnerError, timeoutOf } from "./ask.js";
import { BatchLearning } from "./batch.js";

type Filter = Omit<Input<"learning.claim">, "timeout" | "skip">;

/** One pass through the queue. */
interface Run {
  call: Call;
  filter: Filter;
  learnt: Learnt;
  /** Messages that have failed in it, which wait for a later pass. */
  skip: string[];
  failuresInARow: number;
}

/** So many in a row mean that the model is down, and more calls would only use up the messages' retries. */
const FAILURES_TO_GIVE_UP = 5;
const MOST_SKIPPED = 5000;
const USERS_AT_ONCE = 4;
const CLOSE_WAIT = 10_000;

/** Runs a learner over the queue. It calls the model from here, never under the store's lock. */
export class LearningWorker {
  readonly #learner: Learner;
  readonly #report: (error: unknown) => void;
  readonly #closed = new AbortController();
  #closing = false;
  readonly #runs = new Set<Promise<unknown>>();
  /** The last run for each user, which the next waits for. */
  readonly #lastRuns = new Map<string, Promise<unknown>>();
  /** The batches under way, by their leases. */
  readonly #batches = new Map<string, Promise<void>>();

  constructor(learner: Learner, report: (error: unknown) => void) {
    this.#learner = learner;
    this.#report = report;
    setMaxListeners(0, this.#closed.signal);
  }

  get closing(): boolean {
    return this.#closing;
  }

  /** Makes `close` wait for this. */
  track<T>(work: Promise<T>): Promise<T> {
    const done = (): boolean => this.#runs.delete(work);
    this.#runs.add(work);
    work.then(done, done);
    return work;
  }

  /** Learns from one conversation, and from what else its user has said lately. */
  learnFrom(call: Call, conversation: ConversationOptions): Promise<Learnt> {
    const key = JSON.stringify([conversation.scope, conversation.user]);
    const start = (): Promise<Learnt> => this.#run(call, { conversation }, 1);
    const run = (this.#lastRuns.get(key) ?? Promise.resolve()).then(start, start);
    const done = (): boolean => this.#lastRuns.get(key) === run && this.#lastRuns.delete(key);
    this.#lastRuns.set(key, run);
    run.then(done, done);
    return run;
  }

  learnAll(call: Call, filter: Filter): Promise<Learnt> {
    return this.#run(call, filter, USERS_AT_ONCE);
  }

  async #run(call: Call, filter: Filter, lanes: number): Promise<Learnt> {
    const run: Run = { call, filter, learnt: nothingLearnt(), skip: [], failuresInARow: 0 };
    const outcomes = await Promise.allSettled(Array.from({ length: lanes }, () => this.#drain(run)));
    for (const outcome of outcomes) if (outcome.status === "rejected") throw outcome.reason;
    return run.learnt;
  }

  #goesOn({ filter, failuresInARow, skip }: Run): boolean {
    // A turn that has just ended is still learnt while the handle closes. A backlog waits for the next process.
    if (this.#closed.signal.aborted || (this.#closing && !filter.conversation)) return false;
    return failuresInARow < FAILURES_TO_GIVE_UP && skip.length < MOST_SKIPPED;
  }

  async #drain(run: Run): Promise<void> {
    const { call, filter, skip } = run;
    const timeout = timeoutOf(this.#learner);
    while (this.#goesOn(run)) {
      const { batch, more, waitsFor } = await call("learning.claim", { ...filter, skip, timeout });
      // Another process that holds this user's lease goes on to these messages itself.
      const ours = waitsFor === null ? undefined : this.#batches.get(waitsFor);
      if (batch) {
        const work = this.#learnBatch(run, batch).finally(() => this.#batches.delete(batch.lease));
        this.#batches.set(batch.lease, work);
        await work;
      } else if (ours) await ours.catch(() => {});
      else if (!more) return;
    }
  }

  async #learnBatch(run: Run, batch: LearningBatch): Promise<void> {
    const { call, learnt } = run;
    const lease = { id: batch.lease, call, learner: this.#learner, closed: this.#closed.signal };
    try {
      const stored = await call("learning.submit", await new BatchLearning(lease, batch, this.#report).run());
      learnt.messages += stored.messages;
      for (const list of ["facts", "replaced", "forgotten"] as const)
        for (const id of stored[list]) learnt[list].push(id);
      run.failuresInARow = 0;
    } catch (error) {
      if (error instanceof LearnerError) return this.#fail(run, batch, error);
      // If the store is what failed, the lease runs out by itself.
      await call("learning.release", { lease: batch.lease }).catch(() => {});
      if (!(error instanceof Interrupted)) throw error;
    }
  }

  async #fail(run: Run, batch: LearningBatch, error: LearnerError): Promise<void> {
    const [message, another] = batch.messages.filter(({ fresh }) => fresh);
    // Messages that failed together are tried one by one at once, so that a bad one holds up no other.
    if (message && !another) {
      run.skip.push(message.id);
      run.learnt.failed++;
    }
    run.failuresInARow++;
    await run.call("learning.release", { lease: batch.lease, failure: error.failure });
    this.#report(error);
  }

  /** Gives the work under way a few seconds. What is left stays queued, and counts as no failure. */
  async close(): Promise<void> {
    this.#closing = true;
    const finished = Promise.allSettled(this.#runs);
    if ((await withDeadline(CLOSE_WAIT, finished)) !== TIMED_OUT) return;
    this.#closed.abort();
    await finished;
  }
}
