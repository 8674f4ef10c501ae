import { noteVerification } from "../alerts/ledger-check.js";
import type { Handlers } from "../handler.js";
import { verify } from "./verify.js";

export const VERIFY_HANDLERS = {
  async "ledger.verify"(session, request, checkpoints) {
    const verification = await verify(session, checkpoints, request);
    await noteVerification(session.store, request, verification);
    return verification;
  },
} satisfies Partial<Handlers>;
