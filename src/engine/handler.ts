import type { CallName, Request, Results } from "../api/calls.js";
import type { Session } from "../store/session.js";
import type { CheckpointSigner } from "./checkpoints/checkpoint-signer.js";

export type Handlers = {
  [Name in CallName]: (
    session: Session,
    request: Request<Name>,
    checkpoints: CheckpointSigner,
  ) => Promise<Results[Name]>;
};
