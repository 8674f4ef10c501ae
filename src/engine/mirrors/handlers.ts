import type { Handlers } from "../handler.js";
import { claim, settle } from "./outbox.js";
import { listShelves } from "./partitions.js";
import { peekWithMirrors, recallWithMirrors } from "./recall.js";
import { attach, forget } from "./registry.js";
import { copiesOfErasure, mirrorStatuses } from "./report.js";

export const MIRROR_HANDLERS = {
  "mirrors.attach": attach,
  "mirrors.claim": claim,
  "mirrors.settle": settle,
  "mirrors.shelves": listShelves,
  "mirrors.recall": recallWithMirrors,
  "mirrors.peek": peekWithMirrors,
  "mirrors.copies": copiesOfErasure,
  // Whoever has mirrors attached has drained them before this call gets here.
  "mirrors.sync": (session) => mirrorStatuses(session, session.caller.scopes),
  "mirrors.forget": forget,
} satisfies Partial<Handlers>;
