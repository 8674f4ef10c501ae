import { randomUUID } from "node:crypto";
import { digestOf } from "../../agent/identity.js";
import type { ConversationOptions, EventInput } from "../../api/conversation.js";
import type { Custody } from "../../api/custody.js";
import { DAY } from "../../core/time.js";
import type { Party } from "../../mcp/conversation-binding.js";
import { StateFiles } from "../../mcp/state-files.js";

/** Claude Code gives up on a hook after ten minutes, so by then a process with its id is another one. */
const LONGEST_HOOK = 600_000;
/** Between the end of a cleared session and the start of the next. */
const CLEARING = 30_000;

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** What the hook's short-lived processes, and the MCP server, must know of Claude Code's sessions. */
export class Sessions {
  readonly #party: Party;
  readonly #owed: StateFiles<{ tool: string; pid: number; at: number }>;
  readonly #cleared: StateFiles<{ session: string; parent: number }>;
  readonly #scheduled: StateFiles<true>;
  readonly #agents: StateFiles<true>;
  readonly #logs: StateFiles<number>;

  constructor(party: Party) {
    this.#party = party;
    this.#owed = new StateFiles(party, "owed");
    this.#cleared = new StateFiles(party, "cleared", CLEARING);
    this.#scheduled = new StateFiles(party, "scheduled", 90 * DAY);
    this.#agents = new StateFiles(party, "agents", 7 * DAY);
    this.#logs = new StateFiles(party, "logs", 7 * DAY);
  }

  /** A session whose start was not witnessed is partial. */
  conversation(id: string): ConversationOptions {
    return { ...this.#party, id, resumed: true };
  }

  /** Notes that the model is getting a result which the store lacks. Call what it returns once the store has it. */
  owe(session: string, tool: string): () => void {
    const key = `${digestOf(session)}.${randomUUID()}`;
    this.#owed.put(key, { tool, pid: process.pid, at: Date.now() });
    return () => this.#owed.remove(key);
  }

  /** Witnesses each result that a hook died or failed over, as `unknown`, so that revoking its tool still finds it. */
  async settle(custody: Custody, session: string): Promise<void> {
    const lost = this.#owed
      .list(digestOf(session))
      .filter(({ value: { pid, at } }) => !isRunning(pid) || Date.now() - at > LONGEST_HOOK);
    if (lost.length === 0) return;
    const events = lost.map(
      ({ key, value: { tool, at } }): EventInput => ({ kind: "tool", id: key, tool, at, unverified: true }),
    );
    await custody.conversation(this.conversation(session)).witness(events);
    for (const { key } of lost) this.#owed.remove(key);
  }

  noteCleared(session: string): void {
    this.#cleared.put(digestOf(session), { session, parent: process.ppid });
  }

  /** No event names the session that `/clear` ended: it is the one of the same parent process, or else any just ended. */
  justCleared(): string[] {
    const ended = this.#cleared.list().map(({ value }) => value);
    const ours = ended.filter(({ parent }) => parent === process.ppid);
    return (ours.length > 0 ? ours : ended).map(({ session }) => session);
  }

  noteLocalAgent(id: string): void {
    this.#agents.put(digestOf(id), true);
  }

  isLocalAgent(id: string): boolean {
    return this.#agents.get(digestOf(id)) !== undefined;
  }

  /** How many bytes of the session's log have been witnessed. */
  logPosition(session: string): number {
    return this.#logs.get(digestOf(session))?.value ?? 0;
  }

  noteLogPosition(session: string, position: number): void {
    this.#logs.put(digestOf(session), position);
  }

  /** Listing removes the files that are past their lifetime. */
  prune(): void {
    this.#agents.list();
    this.#logs.list();
  }

  noteScheduled(prompt: string): void {
    this.#scheduled.put(digestOf(prompt.trim()), true);
  }

  wasScheduled(prompt: string): boolean {
    return this.#scheduled.get(digestOf(prompt.trim())) !== undefined;
  }
}
