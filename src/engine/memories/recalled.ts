import type { Request } from "../../api/calls.js";
import type { Hit, Recalled } from "../../api/memories.js";
import { formatId } from "../../core/ids.js";
import { marksOf } from "../../core/lineage.js";
import { withPassage } from "../../core/text/passage.js";
import { sha256 } from "../../ledger/digests.js";
import { readablePartitions } from "../../store/queries/memories.js";
import { type RecallRow, readLapsed, readRecallSummary, readRecalls } from "../../store/queries/recalls.js";
import type { Session } from "../../store/session.js";
import { parentsOf } from "../../store/statements.js";
import { conversationRef } from "../conversations/conversation-ref.js";
import { withoutSuccessor } from "./block.js";
import { readShown } from "./recall.js";
import { toHit } from "./views.js";

const memoriesOf = (recalls: readonly RecallRow[]): number[] => [...new Set(recalls.flatMap(parentsOf))];

function blockOf(recall: RecallRow, hits: ReadonlyMap<number, Hit>): Recalled["blocks"][number] {
  const marks = marksOf(recall);
  return {
    turn: formatId("evt", recall.answers as number),
    hits: parentsOf(recall).flatMap((id) => {
      const whole = hits.get(id);
      if (!whole) return [];
      const [, , start, end] = marks.find((mark) => mark.startsWith(`passage:${id}:`))?.split(":") ?? [];
      const hit = start === undefined ? whole : withPassage(whole, [Number(start), Number(end)]);
      return marks.includes(`outdated:${id}`) ? { ...hit, outdated: true } : hit;
    }),
  };
}

/** It takes no lock, and reads a memory's text again only when something that bears on it has changed. */
export async function recalled(session: Session, request: Request<"conversation.recalled">): Promise<Recalled> {
  const { store } = session;
  const { reader } = store;
  const chat = conversationRef(session, request.conversation);
  const summary = await readRecallSummary(reader, chat.digest);
  const intact = !summary?.disturbed;
  if (!summary?.last) return { blocks: [], others: [], additions: false, cursor: "", intact };

  const all = await readRecalls(reader, summary.conv, summary.last);
  const given = new Set(memoriesOf(all));
  const lapsed = await readLapsed(reader, [...given]);
  const readable = readablePartitions(chat.readable, chat.owner);
  const superseded = lapsed.flatMap(([id, status]) => (status === "superseded" && given.has(id) ? id : []));
  const stale = await withoutSuccessor(reader, superseded, readable);
  const stamp = sha256(JSON.stringify([summary.epoch, chat.readable, lapsed, stale])).slice(0, 32);
  const [knownStamp, knownLast] = request.after?.split(".") ?? [];
  const additions = knownStamp === stamp;
  const recalls = additions ? all.filter(({ id }) => id > Number(knownLast)) : all;

  const gone = new Set(lapsed.flatMap(([id, status, expired]) => (status !== "superseded" || expired ? id : [])));
  for (const id of stale) gone.add(id);
  const ids = memoriesOf(recalls).filter((id) => !gone.has(id));
  const memories =
    ids.length === 0 ? [] : await readShown(store, reader, await store.rules(), ids, { condition: readable });
  const hits = new Map(memories.map((memory) => [memory.id, toHit(memory)]));
  return {
    blocks: recalls.filter(({ answers }) => answers !== null).map((recall) => blockOf(recall, hits)),
    others: memoriesOf(recalls.filter(({ answers }) => answers === null)).flatMap((id) => hits.get(id) ?? []),
    additions,
    cursor: `${stamp}.${summary.last}`,
    intact,
  };
}
