import { idNumber } from "../../core/ids.js";
import { isRecalled, type Status } from "../../core/vocabulary.js";
import type { Reader } from "../../store/database.js";
import { IS_NOT_PROVISIONAL } from "../../store/queries/memories.js";
import { readStanding, readStates } from "../../store/queries/recalls.js";
import { readLiveReplacements, readNewestValues } from "../../store/queries/successors.js";
import { allOf, type Query } from "../../store/sql.js";
import { identityOf } from "../search/candidates.js";
import { foundBy, type Ranked } from "../search/recall-search.js";

type Identified = Parameters<typeof identityOf>[0] & { status: Status };

/** A provisional note has a place of its own, so that it never keeps an equal memory out. */
const placeOf = (memory: Identified): unknown =>
  memory.status === "provisional" ? `provisional ${memory.digest}` : identityOf(memory);

export interface BlockNeeds {
  /** What belongs in the block whatever the query: successors of what is shown, then standing memories. */
  due: Ranked[];
  /** Takes a memory into the request, unless it or its twin is there already. */
  isNew(memory: Identified): boolean;
}

/** For each of these superseded memories, what may stand in its place: its key's newest value, and a live fact. */
async function readSuccessors(reader: Reader, ids: readonly number[], inReach: Query): Promise<Map<number, number[]>> {
  const values = await readNewestValues(reader, ids, allOf(inReach, IS_NOT_PROVISIONAL), 1);
  const facts = await readLiveReplacements(reader, ids);
  return new Map(ids.map((id) => [id, [values.get(id) ?? [], facts.get(id) ?? []].flat()]));
}

/** Those of these superseded memories that no live one follows. In a request they would pass for current. */
export async function withoutSuccessor(reader: Reader, ids: readonly number[], inReach: Query): Promise<number[]> {
  const successors = await readSuccessors(reader, ids, inReach);
  const states = await readStates(reader, [...new Set([...successors.values()].flat())]);
  const live = new Set(states.flatMap(({ id, status }) => (status === "live" ? id : [])));
  return ids.filter((id) => !successors.get(id)?.some((successor) => live.has(successor)));
}

/** For a request that already shows these memories. `inReach` says which the conversation may recall. */
export async function blockNeeds(reader: Reader, shownIds: readonly string[], inReach: Query): Promise<BlockNeeds> {
  const shown = await readStates(
    reader,
    shownIds.flatMap((id) => idNumber(id, "mem") ?? []),
  );
  const superseded = shown.flatMap(({ id, status }) => (status === "superseded" ? id : []));
  const following = await readSuccessors(reader, superseded, inReach);
  const successors = [...following.values()].flat().map((id) => foundBy(id, "older-value"));
  const standing = (await readStanding(reader, inReach)).map((id) => foundBy(id, "standing"));
  const due = new Map([...successors, ...standing].map((each) => [each.id, each]));
  for (const { id } of shown) due.delete(id);
  // A superseded line does not count: a value that comes back must come after the one that replaced it.
  const present = new Set(shown.filter(({ status }) => isRecalled(status)).map(placeOf));
  const isNew = (memory: Identified): boolean => {
    if (present.has(identityOf(memory)) || present.has(placeOf(memory))) return false;
    present.add(placeOf(memory));
    return true;
  };
  return { due: [...due.values()], isNew };
}
