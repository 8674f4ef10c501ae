import { randomUUID } from "node:crypto";
import { LRUCache } from "lru-cache";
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
  readonly #last = new LRUCache<string, { step: string; run: string; until: number }>({ max: REMEMBERED });

  async act(chat: Conversation, step: Step): Promise<ActResult> {
    const { id, scope, user, partial } = chat.options;
    if (!partial) return chat.act(step);
    const key = JSON.stringify([scope, user, id]);
    const last = this.#last.get(key);
    const digest = digestOf(step);
    const isRetry = last?.step === digest && Date.now() < last.until;
    const current = isRetry ? last : { step: digest, run: randomUUID(), until: Infinity };
    this.#last.set(key, current);
    const result = await chat.act(step, { run: current.run });
    if (result.ok) current.until = Math.min(current.until, Date.now() + RETRY_WINDOW);
    return result;
  }
}
