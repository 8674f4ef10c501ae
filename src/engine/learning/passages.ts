import { LEARNING_LIMITS } from "../../api/learning.js";
import { parseCitations } from "../../core/citations.js";
import { firstWordStart, lastWordEnd, sentenceStarts } from "../../core/text/sentences.js";
import type { LearningTaskRow } from "../../store/learning-tables.js";
import { readWithdrawnEvidence } from "../../store/queries/facts.js";
import { readRepliesBefore, readTasksBefore, readTaskTexts } from "../../store/queries/learning.js";
import { readNodes } from "../../store/queries/lineage.js";
import { readRevokedBy } from "../../store/queries/revocations.js";
import type { Transaction } from "../../store/transaction.js";
import type { Passage } from "./lease.js";
import { textExpiredBy } from "./tasks.js";

// What a learner is shown. Nothing but the user's own messages may bear on the choice, or law 11 would fail.

export type PassageText = Passage & { text: string };

const { freshLength, earlierLength, earlierMessages } = LEARNING_LIMITS;

const isLowSurrogate = (text: string, at: number): boolean => /[\udc00-\udfff]/.test(text[at] ?? "");

/** Where a piece of at most this length ends: between sentences if it can, or else between words. */
function pieceEnd(text: string, from: number, length: number): number {
  if (text.length - from <= length) return text.length;
  const sentence = sentenceStarts(text.slice(from, from + length)).at(-1) ?? 0;
  const end = sentence > length / 2 ? from + sentence : lastWordEnd(text, [from, from + length]);
  return isLowSurrogate(text, end) ? end - 1 : end;
}

function passageOf(task: LearningTaskRow, text: string, fresh: boolean): PassageText {
  const from = fresh ? task.progress : 0;
  const to = pieceEnd(text, from, fresh ? freshLength : earlierLength);
  const next = fresh && to < text.length ? to : undefined;
  const at = task.said === 0 ? null : task.said;
  return { id: task.id, role: "user", at, seen: task.witnessed, from, to, next, fresh, text: text.slice(from, to) };
}

/** Absent if it has been erased or has expired. */
async function readText(
  tx: Transaction,
  step: LearningTaskRow["step"],
  id: number,
  seen: number,
): Promise<string | undefined> {
  if (seen <= textExpiredBy(tx.rules.policy, tx.now)) return undefined;
  return (await readTaskTexts(tx, step, [id])).get(id);
}

/** The first of these tasks, and those after it that can share its call. Empty if the first has lost its text. */
export async function freshPassages(tx: Transaction, tasks: readonly LearningTaskRow[]): Promise<PassageText[]> {
  const revokedBy = await readRevokedBy(
    tx,
    tasks.map(({ id }) => id),
  );
  // A message that has failed may be the cause, and a revoked one would take the others' facts with it.
  const goesAlone = (task: LearningTaskRow): boolean =>
    task.step !== "facts" || task.attempts > 0 || task.progress > 0 || revokedBy.has(task.id);
  const passages: PassageText[] = [];
  let room: number = freshLength;
  for (const task of tasks) {
    const last = passages.at(-1);
    if (last && (goesAlone(task) || task.conv !== tasks[0]?.conv || task.id < last.id)) break;
    const text = await readText(tx, task.step, task.id, task.witnessed);
    if (text === undefined || (last && text.length > room)) break;
    passages.push(passageOf(task, text, true));
    room -= text.length;
    if (goesAlone(task)) break;
  }
  return passages;
}

/** The user's few messages before this one, but for any from which a learner could bring back what was withdrawn. */
export async function earlierPassages(tx: Transaction, first: LearningTaskRow): Promise<PassageText[]> {
  const tasks = (await readTasksBefore(tx, first, earlierMessages)).reverse();
  if (!tasks[0]) return [];
  const revokedBy = await readRevokedBy(
    tx,
    tasks.map(({ id }) => id),
  );
  const citations = (await readWithdrawnEvidence(tx, first.conv, tasks[0].id)).flatMap(parseCitations);
  const withdrawn = new Set([...revokedBy.keys(), ...citations.map(({ message }) => message)]);
  const passages: PassageText[] = [];
  for (const task of tasks) {
    // A message that makes the learner fail would otherwise block the four after it.
    const failed = task.step === "facts" && task.attempts > 0;
    if (failed || withdrawn.has(task.id) || task.forgot_through !== null) continue;
    const text = await readText(tx, task.step, task.id, task.witnessed);
    if (text !== undefined) passages.push(passageOf(task, text, false));
  }
  return passages;
}

/** The end of the reply that a message answers, where a question would be. Absent if it is revoked or was not kept. */
export async function replyPassage(tx: Transaction, task: LearningTaskRow): Promise<PassageText | undefined> {
  const [reply] = await readNodes(tx, (await readRepliesBefore(tx, task)).slice(0, 1));
  if (!reply || (await readRevokedBy(tx, [reply.id])).size > 0) return undefined;
  const { id, at, seen } = reply;
  const text = await readText(tx, task.step, id, seen);
  if (text === undefined) return undefined;
  const start = firstWordStart(text, [Math.max(0, text.length - earlierLength), text.length]);
  const from = isLowSurrogate(text, start) ? start + 1 : start;
  return { id, role: "assistant", at, seen, from, to: text.length, fresh: false, text: text.slice(from) };
}
