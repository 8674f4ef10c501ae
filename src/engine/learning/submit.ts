import type { Request, Results } from "../../api/calls.js";
import { newFactId } from "../../api/learning.js";
import { formatId, idNumber } from "../../core/ids.js";
import { fold } from "../../core/text/fold.js";
import type { LearningTaskRow } from "../../store/learning-tables.js";
import {
  among,
  factWithDigest,
  type PrivateMemory,
  readPrivateMemories,
  witnessesOf,
} from "../../store/queries/facts.js";
import { readLaterForgets } from "../../store/queries/learning.js";
import type { Session } from "../../store/session.js";
import type { Query } from "../../store/sql.js";
import type { MemoryRow } from "../../store/tables.js";
import type { Transaction } from "../../store/transaction.js";
import { hideMemories } from "../memories/hiding.js";
import { textDigest } from "../memories/writes.js";
import { FactWriter } from "./facts.js";
import { bySaid, endOf, mayForget, mayReplace, saidIn } from "./hiding-rules.js";
import { type Batch, dropLease, endLease, readBatch } from "./lease.js";
import { restate } from "./restatement.js";
import { checkStatement, type Statement } from "./statements.js";
import { advanceTask, countOutcome, finishTask, queueSecondPass } from "./tasks.js";

type Submitted = Request<"learning.submit">;
type Stored = Pick<MemoryRow, "id" | "conv" | "fact" | "expires">;
type Names = readonly (string | null | undefined)[];

const MOST_READ = 10_000;

/** What one batch stores and hides. Every id from the learner is looked up among its user's live memories. */
class Submission {
  readonly stored: number[] = [];
  readonly replaced: number[] = [];
  readonly forgotten: number[] = [];
  /** The messages that asked to forget something. */
  readonly forgetting = new Set<number>();
  private readonly newIds = new Map<string, number>();
  private readonly session: Session;
  private readonly tx: Transaction;
  private readonly batch: Batch;
  private readonly writer: FactWriter;

  constructor(session: Session, tx: Transaction, batch: Batch, writer: FactWriter) {
    this.session = session;
    this.tx = tx;
    this.batch = batch;
    this.writer = writer;
  }

  private read(condition: Query): Promise<PrivateMemory[]> {
    return readPrivateMemories(this.tx, this.batch, condition, MOST_READ);
  }

  private async named(names: Names): Promise<PrivateMemory[]> {
    const ids = names.flatMap((name) => this.newIds.get(name ?? "") ?? idNumber(name, "mem") ?? []);
    return ids.length === 0 ? [] : this.read(among(ids));
  }

  private taskOf({ message }: Statement): LearningTaskRow {
    return this.batch.tasks.get(message.id) as LearningTaskRow;
  }

  private async hide(ids: number[], kind: "replaced" | "forgotten", cause: number): Promise<void> {
    const author = { actor: this.session.caller.actor, scope: this.batch.scope };
    this[kind].push(...(await hideMemories(this.tx, author, ids, kind, cause)));
  }

  /** The fact that this says again: the one in the same words, or else the one that the learner named. */
  private async repeated(statement: Statement, name: string | null | undefined): Promise<PrivateMemory | undefined> {
    const [equal] = await this.read(factWithDigest(textDigest(this.session.store, fold(statement.content))));
    return equal ?? (await this.named([name]))[0];
  }

  /**
   * Of two facts that cannot both be true, the one that the user last said wins, whichever was learnt first. If it ends
   * sooner, both stay, or neither would be left. That does not hold for `restated`, which is the same fact.
   */
  private async replaceFacts(
    row: Stored,
    statement: Statement,
    rivals: readonly number[],
    restated?: number | null,
  ): Promise<void> {
    if (rivals.length === 0) return;
    const own = row.fact as number;
    const witnesses = (await this.read(witnessesOf([own, ...rivals]))).sort(bySaid);
    const latest = (fact: number): PrivateMemory | undefined => witnesses.findLast((each) => each.fact === fact);
    const said = latest(own) ?? saidIn(this.taskOf(statement));
    const end = (fact: number | null): number =>
      Math.max(...[row, ...witnesses].filter((each) => each.fact === fact).map(endOf));
    for (const rival of rivals.flatMap((fact) => latest(fact) ?? [])) {
      const order = bySaid(rival, said);
      const isSame = rival.fact === restated;
      if (order < 0 && (isSame || end(own) >= end(rival.fact))) await this.hide([rival.id], "replaced", own);
      if (order > 0 && (isSame || end(rival.fact) >= end(own)))
        await this.hide([row.id], "replaced", rival.fact as number);
    }
  }

  async addFact(index: number, statement: Statement, given: Submitted["facts"][number]): Promise<void> {
    const compares = this.batch.step === "facts";
    const same = compares ? await this.repeated(statement, given.repeats) : undefined;
    // People mention a trip again without its end, or a preference without "always".
    const terms = { expires: statement.expires, standing: statement.standing || undefined };
    const restatement = await restate(this.tx, terms, same, { keepsExpiry: true });
    const row = this.writer.write(statement, restatement);
    if (!row) return;
    this.stored.push(row.id);
    this.newIds.set(newFactId(index), row.id);
    const { narrows } = restatement;
    if (narrows !== undefined) await this.replaceFacts(row, statement, [narrows], narrows);
    if (compares) await this.replaceNamed(row, statement, given);
  }

  /** A typed or restored fact is stored already. Of two that say the same, the later wording takes the other's place. */
  async compareStored(statement: Statement, given: Submitted["facts"][number]): Promise<void> {
    const [row] = await this.read(among([statement.message.id]));
    if (!row) return;
    const [same] = await this.named([given.repeats]);
    if (same?.fact && same.fact !== row.fact) await this.replaceFacts(row, statement, [same.fact], same.fact);
    await this.replaceNamed(row, statement, given);
  }

  private async replaceNamed(row: Stored, statement: Statement, given: Submitted["facts"][number]): Promise<void> {
    const named = await this.named(given.replaces ?? []);
    const rivals = new Set(named.flatMap(({ fact }) => (fact === null || fact === row.fact ? [] : fact)));
    await this.replaceFacts(row, statement, [...rivals]);

    const said = saidIn(this.taskOf(statement));
    const older = named.filter((memory) => bySaid(memory, said) < 0 && endOf(memory) <= endOf(row));
    // One from another conversation must outlive this one's erasure, and a program may look up a key.
    const copies = (await this.named([given.duplicates])).filter(
      ({ conv, key_digest }) => conv === row.conv && key_digest === null,
    );
    const others = [...older, ...copies].filter((memory) => memory.fact === null && mayReplace(memory));
    await this.hide(
      others.map(({ id }) => id),
      "replaced",
      row.fact as number,
    );
  }

  async forget(statement: Statement, names: Names): Promise<void> {
    if (!this.writer.allows(statement)) return;
    const task = this.taskOf(statement);
    this.forgetting.add(task.id);
    const named = (await this.named(names)).filter((memory) => mayForget(memory, task));
    // A request that is handled late must spare a fact that the user has stated again since.
    const witnesses = await this.read(witnessesOf(named.flatMap(({ fact }) => fact ?? [])));
    const restated = new Set(witnesses.filter((each) => bySaid(each, saidIn(task)) > 0).map(({ fact }) => fact));
    const meant = named.filter(({ fact }) => !restated.has(fact));
    await this.hide(
      meant.map(({ id }) => id),
      "forgotten",
      task.id,
    );
  }
}

/** Moves each fresh message on, and returns how many have had their facts taken. */
async function settleTasks(
  tx: Transaction,
  batch: Batch,
  forgetting: ReadonlySet<number>,
  unclear: readonly string[],
): Promise<number> {
  let learnt = 0;
  for (const { id, from, next } of batch.passages.filter(({ fresh }) => fresh)) {
    const task = { ...(batch.tasks.get(id) as LearningTaskRow), attempts: 0 };
    if (forgetting.has(id)) task.forgot_through = tx.head.nodes;
    const first = batch.step === "facts";
    if (first && next === undefined) learnt++;
    if (next !== undefined) advanceTask(tx, task, next);
    else if (first && from === 0 && unclear.includes(formatId("evt", id))) queueSecondPass(tx, task, "unclear");
    else await finishTask(tx, task);
  }
  return learnt;
}

/** Stores all that a batch taught, or nothing if its lease has been lost. */
export function submit(session: Session, request: Submitted): Promise<Results["learning.submit"]> {
  return session.store.commit({
    async run(tx) {
      const batch = await readBatch(session, tx, request.lease, tx.rules.policy);
      if (!batch) {
        await dropLease(session, tx, request.lease);
        return { messages: 0, facts: [], replaced: [], forgotten: [] };
      }
      const submission = new Submission(session, tx, batch, await FactWriter.open(session, tx, batch));
      for (const [index, given] of (batch.step === "forget" ? [] : request.facts).entries()) {
        const statement = checkStatement(batch, given);
        if (typeof statement !== "object") continue;
        if (batch.step === "compare") await submission.compareStored(statement, given);
        else await submission.addFact(index, statement, given);
      }
      for (const given of batch.step === "unclear" ? [] : request.forget) {
        const statement = checkStatement(batch, given);
        if (typeof statement === "object") await submission.forget(statement, given.ids);
      }
      // These facts were learnt late, so a request to forget them may have come and gone.
      const [first] = batch.tasks.values();
      if (first && submission.stored.length > 0)
        for (const task of await readLaterForgets(tx, first)) queueSecondPass(tx, task, "forget");

      const messages = await settleTasks(tx, batch, submission.forgetting, request.unclear);
      if (messages > 0) countOutcome(tx, batch.scope, "learnt", messages);
      if (request.refused > 0) countOutcome(tx, batch.scope, "refused", request.refused);
      await endLease(tx, batch.lease);
      const names = (ids: number[]): string[] => ids.map((id) => formatId("mem", id));
      const { stored, replaced, forgotten } = submission;
      return { messages, facts: names(stored), replaced: names(replaced), forgotten: names(forgotten) };
    },
  });
}
