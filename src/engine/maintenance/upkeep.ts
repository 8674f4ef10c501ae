import { hasCode } from "../../core/errors.js";
import { reportTo } from "../../platform/warn.js";
import type { Session } from "../../store/session.js";
import type { CheckpointSigner } from "../checkpoints/checkpoint-signer.js";
import { scrubInBackground } from "../erasure/scrub.js";
import { dropOldEvidence } from "./retention.js";

/** Leaves the rest of a second for the wait for the lock, and the write. */
const SIGN_AFTER = 400;
const RETRY_AFTER = 5000;
const EVIDENCE_EVERY = 60_000;
const SCRUB_CHECK_EVERY = 600_000;

/** What a writer does as it goes: it signs soon after each commit, and now and then drops old evidence and finishes erasures. */
export class Upkeep {
  /** Whether this process has added to the ledger since it last signed in the background. */
  unsigned = false;
  private readonly session: Session;
  private readonly checkpoints: CheckpointSigner;
  private readonly onError: (error: unknown) => void;
  private timer: NodeJS.Timeout | undefined;
  private retry: NodeJS.Timeout | undefined;
  private running: Promise<void> = Promise.resolve();
  private readonly scrubTimer: NodeJS.Timeout;
  private scrubbing: Promise<void> | undefined;
  private lastSignature: Promise<void> = Promise.resolve();
  private nextSignature: Promise<void> | undefined;
  private stopped = false;
  private evidenceDue = 0;

  constructor(session: Session, checkpoints: CheckpointSigner, onError: (error: unknown) => void) {
    this.session = session;
    this.checkpoints = checkpoints;
    this.onError = onError;
    // The timer keeps the process alive, so that one that never closes its store still signs.
    session.store.onAppend = () => this.schedule();
    this.scrubTimer = setInterval(() => this.scrub(), SCRUB_CHECK_EVERY).unref();
  }

  private schedule(): void {
    this.unsigned = true;
    if (this.stopped) return;
    clearTimeout(this.retry);
    this.timer ??= setTimeout(() => {
      this.timer = undefined;
      // Signing comes first, so that slow or failing housekeeping never holds it up.
      this.running = this.running.then(async () => {
        if (await this.sign()) await this.tidy();
      });
    }, SIGN_AFTER);
  }

  /**
   * Signs all that is committed. Callers that wait together share one signature. A failure is only reported, since
   * the change that the caller made stands.
   */
  signNow(): Promise<void> {
    this.nextSignature ??= this.lastSignature.then(async () => {
      this.nextSignature = undefined;
      await this.checkpoints.sign().catch((error: unknown) => this.report(error));
    });
    this.lastSignature = this.nextSignature;
    return this.nextSignature;
  }

  private async sign(): Promise<boolean> {
    if (!this.unsigned) return false;
    this.unsigned = false;
    try {
      await this.checkpoints.sign();
      return true;
    } catch (error) {
      this.report(error);
      if (hasCode(error, "ledger-mismatch", "signing-key")) return false;
      this.unsigned = true;
      if (!this.stopped) this.retry = setTimeout(() => this.schedule(), RETRY_AFTER).unref();
      return false;
    }
  }

  private async tidy(): Promise<void> {
    await this.dropEvidence();
    this.scrub();
  }

  private async dropEvidence(): Promise<void> {
    const now = this.session.store.clock();
    if (now < this.evidenceDue) return;
    this.evidenceDue = now + EVIDENCE_EVERY;
    try {
      if ((await dropOldEvidence(this.session)).more) this.evidenceDue = now;
    } catch (error) {
      this.report(error);
    }
  }

  /** Beside the signing and not in its turn, since it may wait for a long read. */
  private scrub(): void {
    if (this.session.store.refusal) return;
    this.scrubbing ??= scrubInBackground(this.session.store)
      .catch((error: unknown) => this.report(error))
      .finally(() => (this.scrubbing = undefined));
  }

  /** A listener that throws must not stop the signing for good. */
  private report(error: unknown): void {
    reportTo(this.onError, error);
  }

  async stop(): Promise<void> {
    this.stopped = true;
    clearTimeout(this.timer);
    clearTimeout(this.retry);
    clearInterval(this.scrubTimer);
    await this.running;
    if (await this.sign()) {
      await this.tidy();
      await this.sign();
    }
    await this.scrubbing;
  }
}
