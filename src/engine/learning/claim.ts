import type { Request, Results } from "../../api/calls.js";
import { LEARNING_LIMITS, type LearningBatch } from "../../api/learning.js";
import { formatId, idNumber } from "../../core/ids.js";
import { isoTimeOrNull } from "../../core/time.js";
import type { LearningTaskRow } from "../../store/learning-tables.js";
import { nextPerson, type Person, readDueTasks, readLeaseOf, type TaskFilter } from "../../store/queries/learning.js";
import type { Session } from "../../store/session.js";
import type { Transaction } from "../../store/transaction.js";
import { endLease, grantLease } from "./lease.js";
import { earlierPassages, freshPassages, type PassageText, replyPassage } from "./passages.js";
import { filterOf, findConversation } from "./queue.js";
import { countOutcome, finishTask, textExpiredBy } from "./tasks.js";

/** Absent if there is nothing to show: the text is gone, or so is the reply that would explain it. */
async function passagesFor(tx: Transaction, tasks: LearningTaskRow[]): Promise<PassageText[] | undefined> {
  const first = tasks[0] as LearningTaskRow;
  const fresh = await freshPassages(tx, tasks);
  if (fresh.length === 0) return undefined;
  if (first.step === "compare") return fresh;
  if (first.step !== "unclear") return [...(await earlierPassages(tx, first)), ...fresh];
  const reply = await replyPassage(tx, first);
  return reply && [reply, ...fresh];
}

async function claimFor(
  tx: Transaction,
  person: Person,
  filter: TaskFilter,
  timeout: number,
): Promise<LearningBatch | null> {
  // Its worker died, perhaps of these very messages, so that counts as a failure.
  const lapsed = await readLeaseOf(tx, person);
  if (lapsed) await endLease(tx, lapsed, "abandoned");
  const due = await readDueTasks(tx, person, filter, tx.now, LEARNING_LIMITS.freshMessages);
  for (const [place, task] of due.entries()) {
    const shown = await passagesFor(tx, due.slice(place));
    if (!shown) {
      if (task.step === "facts" && task.witnessed <= textExpiredBy(tx.rules.policy, tx.now))
        countOutcome(tx, task.scope, "missed");
      await finishTask(tx, task);
      continue;
    }
    const passages = shown.map(({ text: _, ...passage }) => passage);
    return {
      lease: grantLease(tx, person, { conv: task.conv, step: task.step, passages }, timeout),
      step: task.step,
      failures: task.attempts,
      messages: shown.map(({ id, role, text, at, fresh }) => ({
        id: formatId("evt", id),
        role,
        text,
        at: isoTimeOrNull(at),
        fresh,
      })),
    };
  }
  return null;
}

/** Hands out one user's next messages. No other worker gets any of that user's until the lease ends. */
export async function claim(session: Session, request: Request<"learning.claim">): Promise<Results["learning.claim"]> {
  const { store } = session;
  const { conversation, skip = [], timeout } = request;
  const around = conversation && (await findConversation(session, conversation));
  if (conversation && !around) return { batch: null, more: false, waitsFor: null };
  const filter = { ...filterOf(session, request), around, skip: skip.flatMap((id) => idNumber(id, "evt") ?? []) };
  // Polling an empty queue takes no lock.
  if (!(await nextPerson(store.reader, filter, store.clock()))) {
    const lease = around && (await readLeaseOf(store.reader, around));
    return { batch: null, more: false, waitsFor: lease?.id ?? null };
  }
  return store.commit({
    async run(tx) {
      const person = await nextPerson(tx, filter, tx.now);
      return { batch: person ? await claimFor(tx, person, filter, timeout) : null, more: true, waitsFor: null };
    },
  });
}
