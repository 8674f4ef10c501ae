import { CustodyError, hasCode } from "../core/errors.js";
import { LIMITS } from "../core/limits.js";
import { keyedDigest } from "../ledger/digests.js";
import { leafHash } from "../ledger/merkle.js";
import { outsideTrace } from "../platform/telemetry.js";
import { withClock } from "./clock.js";
import { ConversationCache } from "./conversation-cache.js";
import { count, type Database, type Locked, type Reader, yieldToEventLoop } from "./database.js";
import { rescheduleCopies, timeOfCommit } from "./ledger-time.js";
import { PostponedCalls } from "./postponed-calls.js";
import { loadRules, type Rules } from "./queries/rules.js";
import { indexBacklog, isBacklogFull } from "./queries/search.js";
import { readLeaves } from "./queries/tree.js";
import { sql } from "./sql.js";
import { Transaction } from "./transaction.js";

export interface Job<T> {
  /** Digests of the conversations that it uses. They are loaded together for the whole commit. */
  conversations?: readonly string[];
  /** Gives it a commit of its own. */
  alone?: boolean;
  /** Runs it alone, and then rolls it back. */
  dryRun?: boolean;
  /** Goes before the calls that are waiting, however many they are. */
  urgent?: boolean;
  /** Never overtakes the calls that wait for a long conversation to be read. */
  inOrder?: boolean;
  /** May be run again if its commit is abandoned, so it changes nothing outside `tx`. It never calls host code. */
  run(tx: Transaction): T | Promise<T>;
}

interface Waiting {
  job: Job<unknown>;
  resolve(value: unknown): void;
  reject(error: unknown): void;
}

const COMMIT_SIZE = 1024;
const SENT_AHEAD = 48;
/** After this many milliseconds a commit takes no more calls, so that other writers and requests get their turn. */
const COMMIT_TIME = 50;

const runsAlone = ({ job }: Waiting): boolean => job.alone === true || job.dryRun === true;

/** Reads, and group commit: the calls that are in flight share one transaction and one write to disk. */
export class Store {
  readonly database: Database;
  readonly reader: Reader;
  readonly clock: () => number;
  /** Called after each commit that added to the ledger. */
  onAppend: () => void = () => {};
  /** Hears of a fault that fails no call. */
  onError: (error: unknown) => void = () => {};
  /** Once set, every write fails with it. */
  refusal: CustodyError | undefined;
  private readonly cache = new ConversationCache();
  private queue: Waiting[] = [];
  private readonly postponed = new PostponedCalls<Waiting>();
  private draining: Promise<void> | undefined;
  private cachedRules: Rules | undefined;
  /** The head that the cache is true of. */
  private seen = { hash: "", epoch: -1 };
  /** The newest head that this process has seen committed. */
  private reached = { size: 0, hash: "" };

  constructor(database: Database, clock: () => number, reader: Reader = database.reader) {
    this.database = database;
    this.reader = withClock(reader, clock);
    this.clock = clock;
  }

  /** A lookup key that tells nothing to someone who lacks the database. */
  digest(value: string): string {
    return keyedDigest(this.database.meta.secret, value);
  }

  /** The rules as they stand in the database now. */
  async rules(): Promise<Rules> {
    return this.rulesAt(this.reader, await count(this.reader, sql`SELECT epoch FROM #ledger_head`));
  }

  private async rulesAt(reader: Reader, epoch: number): Promise<Rules> {
    if (this.cachedRules?.epoch === epoch) return this.cachedRules;
    this.cachedRules = await loadRules(reader, epoch);
    return this.cachedRules;
  }

  /**
   * When the promise resolves, all that the job wrote is on disk, with its ledger entries. When it rejects, none of
   * it is, unless the code is `outcome-unknown`. A job that fails never fails the others in its commit.
   */
  commit<T>(job: Job<T>): Promise<T> {
    if (this.refusal) return Promise.reject(this.refusal);
    if (!job.urgent && this.queue.length + this.postponed.length >= LIMITS.waitingCalls) {
      const message = `${LIMITS.waitingCalls} calls are already waiting to be written. Await some before you make more.`;
      return Promise.reject(new CustodyError("busy", message));
    }
    return new Promise<T>((resolve, reject) => {
      this.queue[job.urgent ? "unshift" : "push"]({ job, resolve: resolve as Waiting["resolve"], reject });
      this.draining ??= outsideTrace(() => this.drain());
    });
  }

  async idle(): Promise<void> {
    await this.draining;
  }

  private async drain(): Promise<void> {
    do {
      await yieldToEventLoop();
      if (this.postponed.length > 0 && (await this.cache.catchUp(this.reader)))
        this.queue = [...this.postponed.release(), ...this.queue];
      if (this.queue.length > 0) await this.commitNext();
    } while (this.queue.length + this.postponed.length > 0);
    this.draining = undefined;
  }

  private async commitNext(): Promise<void> {
    const waited = this.queue.length;
    let locked: Locked;
    try {
      locked = await this.database.lock();
    } catch (error) {
      // Each of these has waited the whole time, and would only meet the same failure.
      for (const { reject } of this.queue.splice(0, waited)) reject(error);
      return;
    }
    const firstAlone = this.queue.findIndex(runsAlone);
    const batch = this.queue.splice(0, Math.min(COMMIT_SIZE, firstAlone < 0 ? Infinity : Math.max(firstAlone, 1)));
    const progress: { culprit?: Waiting } = {};
    try {
      const settle = await this.runBatch(locked, batch, progress);
      for (const each of settle) each();
    } catch (error) {
      await locked.rollback().catch(() => {});
      this.cache.discard();
      this.seen.hash = "";
      this.abandon(batch, error, progress.culprit);
    }
  }

  /** Fails the calls that are to blame, and queues the rest again. */
  private abandon(batch: Waiting[], error: unknown, culprit: Waiting | undefined): void {
    const shared = hasCode(error, "outcome-unknown", "store-unavailable", "store-read-only", "busy", "ledger-mismatch");
    if (batch.length === 1 || shared) {
      for (const { reject } of batch) reject(error);
      return;
    }
    // A refusal is the culprit's own. A database's error may be about rows that an earlier call buffered.
    const blamed = error instanceof CustodyError && error.code !== "store-full" ? culprit : undefined;
    blamed?.reject(error);
    const rest = batch.filter((each) => each !== blamed);
    this.queue = [
      ...(blamed ? rest : rest.map((each) => ({ ...each, job: { ...each.job, alone: true } }))),
      ...this.queue,
    ];
  }

  /** After a restore or a failover, the caches would vouch for events and rules that are gone. */
  private async requireNothingLost(locked: Locked): Promise<void> {
    const { size, hash } = this.reached;
    if (size > 0 && locked.head.hash !== hash) {
      const [leaf] = await readLeaves(locked, size - 1, size);
      if (leaf === undefined || leafHash(leaf) !== hash) {
        this.refusal = new CustodyError(
          "ledger-mismatch",
          "The ledger has lost entries that this process saw committed, as after a restore or a failover, so nothing " +
            "more is written. Run `custody verify`, then open the store again.",
        );
        throw this.refusal;
      }
    }
    this.reached = locked.head;
  }

  private async runBatch(locked: Locked, batch: Waiting[], progress: { culprit?: Waiting }): Promise<(() => void)[]> {
    await this.requireNothingLost(locked);
    const { head } = locked;
    if (head.epoch !== this.seen.epoch) this.cache.clear();
    else if (head.hash !== this.seen.hash) this.cache.markStale();
    const rules = await this.rulesAt(locked, head.epoch);
    const tx = new Transaction(locked, rules, this.cache, await timeOfCommit(locked, rules.incidents, this.clock()));
    if (tx.now < head.clock) await rescheduleCopies(tx);
    const conversations = batch.flatMap(({ job }) => job.conversations ?? []);
    await this.cache.loadQuick(tx, conversations, rules.policy.trusted);
    this.postponed.takeFrom(batch, this.cache.isBehind);

    const settle: (() => void)[] = [];
    const deadline = performance.now() + COMMIT_TIME;
    for (const waiting of batch) {
      const before = tx.changeCount;
      progress.culprit = waiting;
      try {
        const result = await waiting.job.run(tx);
        if (tx.unstated) throw new Error("A change was made without its ledger entry.");
        settle.push(() => waiting.resolve(result));
      } catch (error) {
        if (tx.changeCount !== before || !(error instanceof CustodyError) || error.code.startsWith("store-"))
          throw error;
        settle.push(() => waiting.reject(error));
      }
      if (locked.writesInBackground && settle.length % SENT_AHEAD === 0) {
        progress.culprit = undefined;
        await tx.sendAhead();
      }
      // The calls after a change of rules must be judged by the new ones.
      if (tx.head.epoch !== head.epoch || performance.now() > deadline) {
        this.queue = [...batch.splice(settle.length), ...this.queue];
      }
    }
    progress.culprit = undefined;

    const discarded = batch[0]?.job.dryRun === true;
    if (discarded || tx.changeCount === 0) {
      await locked.rollback();
      if (discarded) this.cache.discard();
      this.seen = { hash: head.hash, epoch: head.epoch };
    } else {
      if (isBacklogFull(tx.head)) await indexBacklog(await tx.writer(), tx.head);
      await tx.commit();
      this.reached = tx.head;
      this.seen = { hash: tx.head.hash, epoch: head.epoch };
      if (tx.head.size > head.size) this.onAppend();
    }
    this.cache.release();
    return settle;
  }
}
