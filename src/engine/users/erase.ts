import type { Request } from "../../api/calls.js";
import { USERS_REQUEST, type UserReceipt } from "../../api/users.js";
import { formatId, requireId } from "../../core/ids.js";
import { readMemories } from "../../store/queries/memories.js";
import { belongsTo, type UserRef } from "../../store/queries/users.js";
import type { Session } from "../../store/session.js";
import { type Erasure, erase } from "../erasure/erase.js";
import { requireOwn, userRef } from "./ownership.js";

async function eraseForUser(session: Session, user: UserRef, input: Erasure): Promise<UserReceipt> {
  const receipt = await erase(session, { ...input, reason: input.reason ?? USERS_REQUEST, by: "user" });
  const { preview, entry, at, erased, scrubbed, outside, hostReceipts, warnings } = receipt;
  const held = receipt.heldIds.map((id) => requireId(id, "mem"));
  const heldIds = (await readMemories(session.store.reader, held, belongsTo(user))).map(({ id }) =>
    formatId("mem", id),
  );
  return { preview, entry, at, erased, heldIds, scrubbed, outside, hostReceipts, warnings };
}

export async function forgetMemory(session: Session, request: Request<"user.forget">): Promise<UserReceipt> {
  const { id, reason, preview } = request;
  const user = userRef(session, request);
  await requireOwn(session.store.reader, user, id);
  return eraseForUser(session, user, { id, reason, preview });
}

export const eraseUser = (session: Session, request: Request<"user.erase">): Promise<UserReceipt> =>
  eraseForUser(session, userRef(session, request), request);
