import type { Request } from "../../api/calls.js";
import { USER_EXPORT_FORMAT, type UserExportPage } from "../../api/users.js";
import { formatId } from "../../core/ids.js";
import { isoTime, isoTimeOrNull } from "../../core/time.js";
import type { Reader } from "../../store/database.js";
import { readEvidence } from "../../store/queries/evidence.js";
import { readExportable, readMessages, type UserRef } from "../../store/queries/users.js";
import type { Session } from "../../store/session.js";
import { cursorOf } from "../pages.js";
import { queueClock } from "../review/queue.js";
import { userRef } from "./ownership.js";
import { viewGroups } from "./views.js";

const RECORDS_PER_PAGE = 2000;
/** A page ends with the record that takes its text past this many characters. */
const PAGE_LENGTH = 4_000_000;

function withinLength<Item extends { length: number }>(records: readonly Item[]): Item[] {
  let length = 0;
  return records.filter((record) => {
    const fits = length < PAGE_LENGTH;
    length += record.length;
    return fits;
  });
}

async function messagesAmong(reader: Reader, user: UserRef, ids: number[]): Promise<UserExportPage["messages"]> {
  const texts = await readEvidence(reader, ids);
  return (await readMessages(reader, user, ids)).flatMap(({ id, scope, conversation, at }) => {
    const text = texts.get(id)?.body;
    return text ? { id: formatId("evt", id), scope, conversation, at: isoTimeOrNull(at), text } : [];
  });
}

export async function exportUser(session: Session, request: Request<"user.export">): Promise<UserExportPage> {
  const { store } = session;
  const { reader } = store;
  const { limit = RECORDS_PER_PAGE } = request;
  const user = userRef(session, request);
  const now = store.clock();
  const clock = await queueClock(reader, now);
  const found = await readExportable(reader, user, clock, cursorOf(request.after) ?? 0, limit + 1);
  const page = withinLength(found.slice(0, limit));
  const idsOf = (kind: string): number[] => page.filter((record) => record.kind === kind).map(({ id }) => id);
  const singly = idsOf("memory").map((id) => [id]);
  return {
    format: USER_EXPORT_FORMAT,
    version: 1,
    scope: request.scope,
    user: request.user,
    at: isoTime(now),
    memories: await viewGroups(store, user, clock, singly),
    messages: await messagesAmong(reader, user, idsOf("user")),
    next: found.length > page.length ? String(page.at(-1)?.id) : null,
  };
}
