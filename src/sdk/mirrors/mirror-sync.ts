import type { Call } from "../../api/calls.js";
import { MIRROR_LIMITS, type Mirror, type Task, type TaskOutcome } from "../../api/mirrors.js";
import { messageOf } from "../../core/errors.js";
import { LIMITS } from "../../core/limits.js";
import { TIMED_OUT, withDeadline } from "../../platform/deadline.js";

export type Report = (mirror: Mirror, failure: string, cause?: unknown) => void;

/** A pause after a write, so that a burst of them shares one batch. */
const SOON = 50;
const FIRST_RETRY = 1000;
/** How often it looks for what other processes have changed. */
const POLL = 30_000;
/** After this many batches in a row with no success, the mirror counts as down. Fewer may be poisoned items. */
const FAILED_BATCHES = 3;
const CLOSING_GRACE = 5000;

const clip = (text: string): string => text.slice(0, MIRROR_LIMITS.messageLength);

function errorOf(error: unknown): TaskOutcome["error"] {
  const { name, code, status, cause } = Object(error) as Record<string, unknown>;
  const words = [name ?? "Error", code ?? status ?? Object(cause).code].filter((word) =>
    /^\w{1,40}$/.test(`${word ?? ""}`),
  );
  return { kind: words.join(" ") || "Error", message: clip(messageOf(error)) };
}

async function perform(mirror: Mirror, { clear, text, ref, ...address }: Task): Promise<TaskOutcome> {
  const { id } = address;
  try {
    if (clear) await mirror.delete?.({ ...address, ...(ref !== undefined && { ref }) });
    if (text === undefined) return { id, result: "deleted" };
    const returned = await mirror.put({ ...address, text });
    const isRef = typeof returned === "string" && returned.length <= LIMITS.nameLength;
    return { id, result: "put", ...(isRef && { ref: returned }) };
  } catch (error) {
    return { id, result: "failed", error: errorOf(error) };
  }
}

/** Carries what one mirror is owed from the store to it. Any number may run at once, in any processes. */
export class MirrorSync {
  private readonly call: Call;
  private readonly mirror: Mirror;
  private readonly report: Report;
  /** Batches take turns, so a pass ends only after the work that another pass had claimed. */
  private turn: Promise<unknown> = Promise.resolve();
  private background: Promise<void> | undefined;
  private timer: NodeJS.Timeout | undefined;
  private unsent = false;
  private failedPasses = 0;
  private isDown = false;
  private stopAt = Infinity;

  constructor(call: Call, mirror: Mirror, report: Report) {
    this.call = call;
    this.mirror = mirror;
    this.report = report;
  }

  private async deliver(task: Task, lease: string): Promise<TaskOutcome> {
    const work = perform(this.mirror, task);
    const outcome = await withDeadline(MIRROR_LIMITS.writeTimeout, work);
    if (outcome !== TIMED_OUT) return outcome;
    // If the store cannot be told of the late answer, the lease runs out and the work is done again.
    work
      .then((late) => this.call("mirrors.settle", { name: this.mirror.name, lease, outcomes: [late] }))
      .catch(() => {});
    const error = { kind: "Timeout", message: `no answer in ${MIRROR_LIMITS.writeTimeout} ms` };
    return { id: task.id, result: "running", error };
  }

  private async batch(options: PassOptions): Promise<{ outcomes: TaskOutcome[]; more: boolean }> {
    const { name } = this.mirror;
    const { lease, tasks, more } = await this.call("mirrors.claim", { ...options, name });
    const outcomes = await Promise.all(tasks.map((task) => this.deliver(task, lease)));
    if (outcomes.length > 0) await this.call("mirrors.settle", { name, lease, outcomes });
    return { outcomes, more };
  }

  /** Works until nothing is due, or the mirror seems to be down. Only a failure of our own store rejects. */
  async pass(options: PassOptions = {}): Promise<void> {
    let failed: TaskOutcome["error"];
    let failedBatches = 0;
    for (let first = true, more = true; more && failedBatches < FAILED_BATCHES; first = false) {
      if (performance.now() > this.stopAt) break;
      const step = this.turn.then(() => this.batch({ ...options, retry: first && options.retry === true }));
      this.turn = step.catch(() => {});
      const done = await step;
      const errors = done.outcomes.flatMap(({ error }) => error ?? []);
      failed ??= errors[0];
      if (done.outcomes.length > 0) failedBatches = errors.length === done.outcomes.length ? failedBatches + 1 : 0;
      more = done.more;
    }
    this.isDown = failedBatches === FAILED_BATCHES;
    this.failedPasses = failed ? this.failedPasses + 1 : 0;
    if (failed)
      this.report(this.mirror, `failed a write or a delete (${failed.kind}), which stays pending. See custody status`);
  }

  /** Something has changed. While the mirror is down, it waits for the next retry all the same. */
  nudge(): void {
    if (this.unsent) return;
    this.unsent = true;
    if (!this.background && !this.isDown) this.runAfter(SOON);
  }

  private runAfter(pause: number): void {
    clearTimeout(this.timer);
    if (this.stopAt < Infinity) return;
    this.timer = setTimeout(() => {
      this.background = this.run();
    }, pause);
    // Only fresh work keeps the process alive.
    if (pause > SOON) this.timer.unref();
  }

  private async run(): Promise<void> {
    this.unsent = false;
    await this.pass().catch((error: unknown) => {
      this.failedPasses++;
      this.isDown = true;
      this.report(this.mirror, "could not be brought up to date", error);
    });
    this.background = undefined;
    const retry = this.failedPasses > 0 ? Math.min(FIRST_RETRY * 2 ** (this.failedPasses - 1), POLL) : POLL;
    this.runAfter(this.unsent && !this.isDown ? SOON : retry);
  }

  /** Starts no batch after a few more seconds. What is left stays owed. */
  windDown(): void {
    this.stopAt = performance.now() + CLOSING_GRACE;
    clearTimeout(this.timer);
  }

  async finish(): Promise<void> {
    await this.background;
    if (this.unsent && !this.isDown) await this.run();
  }
}

export interface PassOptions {
  retry?: boolean;
  deletesOnly?: boolean;
}
