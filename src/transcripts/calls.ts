import type { CallBlock, ResultBlock } from "./message.js";

interface OpenCall {
  call: CallBlock;
  answered: boolean;
}

/** Calls that one message made, with a cursor past those already answered. */
interface Turn {
  number: number;
  calls: OpenCall[];
  next: number;
  mixed: boolean;
}

interface Pairing {
  call: CallBlock;
  /** Only order chose it, from calls to different tools. */
  guessed: boolean;
}

const ANY = "*";

/** Pairs a result with the nearest earlier message that has a fitting, unanswered call, and there with the first. */
export class OpenCalls {
  readonly #turns = new Map<string, Turn[]>();
  readonly #answered = new Map<string, CallBlock>();

  add(call: CallBlock, turnNumber: number): void {
    const open = { call, answered: false };
    for (const key of [ANY, `tool ${call.tool}`, ...(call.id ? [`id ${call.id}`] : [])]) {
      const turns = this.#turns.get(key) ?? [];
      const last = turns.at(-1);
      if (last?.number === turnNumber) {
        last.calls.push(open);
        last.mixed ||= last.calls[0]?.call.tool !== call.tool;
      } else {
        turns.push({ number: turnNumber, calls: [open], next: 0, mixed: false });
      }
      this.#turns.set(key, turns);
    }
  }

  answer({ id, tool, looseId }: ResultBlock): Pairing | undefined {
    if (id) {
      const exact = this.#take(`id ${id}`);
      if (exact) return exact;
      // A call that waits for a confirmation, or reports progress, is answered more than once.
      const call = this.#answered.get(id);
      if (call && !looseId && (tool ?? call.tool) === call.tool) return { call, guessed: false };
    }
    if (tool) return this.#take(`tool ${tool}`);
    return id && !looseId ? undefined : this.#take(ANY);
  }

  #take(key: string): Pairing | undefined {
    const turns = this.#turns.get(key) ?? [];
    for (let turn = turns.at(-1); turn; turn = turns.at(-1)) {
      const open = turn.calls[turn.next++];
      if (!open) turns.pop();
      if (!open || open.answered) continue;
      open.answered = true;
      if (open.call.id) this.#answered.set(open.call.id, open.call);
      return { call: open.call, guessed: turn.mixed };
    }
    return undefined;
  }
}
