import type { Job } from "./store.js";

/** The calls that wait while a long conversation is read outside the lock, and those that must not overtake them. */
export class PostponedCalls<Call extends { job: Job<unknown> }> {
  private readonly calls: Call[] = [];
  private readonly conversations = new Set<string>();

  get length(): number {
    return this.calls.length;
  }

  /** Takes out of a batch the calls that must wait. */
  takeFrom(batch: Call[], isBehind: (digest: string) => boolean): void {
    for (const call of batch.splice(0)) {
      const { conversations = [], inOrder } = call.job;
      const waits =
        (inOrder && this.length > 0) ||
        conversations.some((digest) => isBehind(digest) || this.conversations.has(digest));
      (waits ? this.calls : batch).push(call);
      if (waits) for (const digest of conversations) this.conversations.add(digest);
    }
  }

  /** All of them, in the order in which they came. */
  release(): Call[] {
    this.conversations.clear();
    return this.calls.splice(0);
  }
}
