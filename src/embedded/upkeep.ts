import type { Notary } from "../audit/notary.js";
import { dropOldEvidence } from "../audit/sweep.js";
import { hasCode } from "../core/errors.js";
import type { Session } from "../store/session.js";

const SIGN_AFTER = 500;
const RETRY_AFTER = 5000;
const EVIDENCE_EVERY = 60_000;

/** What a writer does as it goes: it signs soon after each commit, and now and then drops old evidence. */
export class Upkeep {
  private readonly session: Session;
  private readonly notary: Notary;
  private readonly onError: (error: unknown) => void;
  private timer: NodeJS.Timeout | undefined;
  private running: Promise<void> = Promise.resolve();
  private unsigned = false;
  private stopped = false;
  private evidenceDue = 0;

  constructor(session: Session, notary: Notary, onError: (error: unknown) => void) {
    this.session = session;
    this.notary = notary;
    this.onError = onError;
    // The timer keeps the process alive, so that one that never closes its store still signs.
    session.store.onAppend = () => this.schedule(SIGN_AFTER);
  }

  private schedule(delay: number): void {
    this.unsigned = true;
    if (this.stopped) return;
    this.timer ??= setTimeout(() => {
      this.timer = undefined;
      this.running = this.running.then(() => this.run());
    }, delay);
  }

  private async run(): Promise<void> {
    const now = this.session.store.clock();
    try {
      if (now >= this.evidenceDue)
        this.evidenceDue = (await dropOldEvidence(this.session)).more ? now : now + EVIDENCE_EVERY;
      this.unsigned = false;
      await this.notary.sign();
    } catch (error) {
      this.onError(error);
      if (hasCode(error, "ledger-mismatch", "signing-key") || this.timer) return;
      this.schedule(RETRY_AFTER);
      (this.timer as NodeJS.Timeout | undefined)?.unref();
    }
  }

  async stop(): Promise<void> {
    this.stopped = true;
    clearTimeout(this.timer);
    await this.running;
    if (this.unsigned) await this.run();
  }
}
