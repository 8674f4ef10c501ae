import { type Attribution, attributeLearnt } from "../../core/attribution.js";
import type { Ancestor, SeenEvent } from "../../core/context.js";
import { untrustedIn } from "../../core/gate.js";
import { fold } from "../../core/text/fold.js";
import { NOTE } from "../../core/vocabulary.js";
import type { ConversationState } from "../../store/queries/conversations.js";
import { readConversation } from "../../store/queries/learning.js";
import { readNodes } from "../../store/queries/lineage.js";
import { readRevokedBy } from "../../store/queries/revocations.js";
import type { Session } from "../../store/session.js";
import type { ConversationRow, MemoryRow } from "../../store/tables.js";
import type { Transaction } from "../../store/transaction.js";
import { conversationRef } from "../conversations/conversation-ref.js";
import { recordDenial, recordWrite } from "../memories/decisions.js";
import { claimOf, rowFor, type WriteContext, writeContext } from "../memories/writes.js";
import { factAuthority } from "./hiding-rules.js";
import type { Batch } from "./lease.js";
import type { Restatement } from "./restatement.js";
import type { Statement } from "./statements.js";

/** Puts the statements of one batch through the gate, as writes of its conversation. */
export class FactWriter {
  readonly #writing: WriteContext;
  readonly #shown: readonly (Ancestor & { agent: string | null })[];
  /** Whether the learner saw the user's words alone. */
  readonly #isolated: boolean;

  private constructor(
    writing: WriteContext,
    shown: readonly (Ancestor & { agent: string | null })[],
    isolated: boolean,
  ) {
    this.#writing = writing;
    this.#shown = shown;
    this.#isolated = isolated;
  }

  static async open(session: Session, tx: Transaction, batch: Batch): Promise<FactWriter> {
    const { name, scope, person } = (await readConversation(tx, { id: batch.conv })) as ConversationRow;
    // Without `shared`, whatever the conversation's own setting: a learnt fact is always private.
    const chat = conversationRef(session, { id: name as string, scope, user: person as string });
    await tx.load(chat.involved);
    const ids = batch.passages.map(({ id }) => id);
    const revokedBy = await readRevokedBy(tx, ids);
    const shown = (await readNodes(tx, ids)).map(({ id, basis, agent }) => ({
      id,
      basis,
      agent,
      revokedBy: revokedBy.get(id) ?? [],
    }));
    const writing = writeContext(session.store, tx, chat, tx.conversation(chat.digest) as ConversationState, {});
    return new FactWriter(
      writing,
      shown.sort((a, b) => a.id - b.id),
      batch.step !== "unclear",
    );
  }

  #attribute({ message }: Statement): { writing: WriteContext; attribution: Attribution } {
    const agent = this.#shown.find(({ id }) => id === message.id)?.agent ?? null;
    const writing = { ...this.#writing, agent, learnt: { shown: this.#shown, isolated: this.#isolated } };
    const { policy } = writing.tx.rules;
    const event = writing.context.sources.findLast(({ id }) => id === message.id) as SeenEvent;
    const claim = claimOf(writing, this.#isolated ? factAuthority(policy) : NOTE);
    return { writing, attribution: attributeLearnt(event, this.#shown, claim, policy) };
  }

  /** Whether the policy lets this statement's agent write facts at all. */
  allows(statement: Statement): boolean {
    return this.#attribute(statement).attribution.ruling.stored;
  }

  /** Stores a fact, as a witness of `repeats` if that is given. Absent if the gate denies it. */
  write(statement: Statement, { terms, repeats }: Restatement): MemoryRow | undefined {
    const { writing, attribution } = this.#attribute(statement);
    const { content, citations } = statement;
    const text = { ...terms, content, excerpt: content, folded: fold(content), evidence: citations };
    if (!attribution.ruling.stored) {
      recordDenial(writing, attribution, text.folded);
      return undefined;
    }
    const row = rowFor(writing, attribution, text);
    row.trusted_context = untrustedIn(attribution.facts.basis, writing.tx.rules.policy).length === 0 ? 1 : 0;
    if (this.#isolated) {
      row.origin = "MODEL";
      row.fact = repeats ?? row.id;
    }
    recordWrite(writing, attribution, row, text);
    return row;
  }
}
