import type { Request } from "../../api/calls.js";
import { USERS_REQUEST, type UserReceipt } from "../../api/users.js";
import type { Session } from "../../store/session.js";
import { type Erasure, erase } from "../erasure/erase.js";
import { requireOwn, userRef } from "./ownership.js";

async function eraseForUser(session: Session, input: Erasure): Promise<UserReceipt> {
  const receipt = await erase(session, { ...input, reason: input.reason ?? USERS_REQUEST, by: "user" });
  const { preview, entry, at, erased, scrubbed, outside, hostReceipts, warnings } = receipt;
  return { preview, entry, at, erased, scrubbed, outside, hostReceipts, warnings };
}

export async function forgetMemory(session: Session, request: Request<"user.forget">): Promise<UserReceipt> {
  const { id, reason, preview } = request;
  await requireOwn(session.store.reader, userRef(session, request), id);
  return eraseForUser(session, { id, reason, preview });
}

export const eraseUser = (session: Session, request: Request<"user.erase">): Promise<UserReceipt> =>
  eraseForUser(session, request);
