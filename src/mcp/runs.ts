import { randomUUID } from "node:crypto";
import { digestOf } from "../agent/identity.js";
import type { ActResult, Step } from "../api/actions.js";
import type { Conversation } from "../api/custody.js";

const RETRY_WINDOW = 60_000;
const REMEMBERED = 10_000;

/**
 * Equal calls in one turn have one effect, but a partial conversation shows no turns: all of it would be one, and a
 * task could never be moved back to Friday. There a call is a retry only if it repeats the last one, and that either
 * was not applied or was applied within a minute.
 */
export class Runs {
  readonly #last = new Map<string, { step: string; run: string; until: number }>();

  async act(chat: Conversation, step: Step): Promise<ActResult> {
    const { id, scope, user, partial } = chat.options;
    if (!partial) return chat.act(step);
    const key = JSON.stringify([scope, user, id]);
    const [last, digest] = [this.#last.get(key), digestOf(step)];
    const isRetry = last?.step === digest && Date.now() < last.until;
    const current = isRetry ? last : { step: digest, run: randomUUID(), until: Infinity };
    this.#last.delete(key);
    this.#last.set(key, current);
    if (this.#last.size > REMEMBERED) this.#last.delete(this.#last.keys().next().value as string);
    const result = await chat.act(step, { run: current.run });
    if (result.ok) current.until = Math.min(current.until, Date.now() + RETRY_WINDOW);
    return result;
  }
}
