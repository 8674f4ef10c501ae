import { nothingLearnt } from "../../api/learning.js";
import type { Handlers } from "../handler.js";
import { claim } from "./claim.js";
import { release, renew } from "./lease.js";
import { check } from "./nearest.js";
import { countPending, filterOf, queue } from "./queue.js";
import { submit } from "./submit.js";

export const LEARNING_HANDLERS = {
  // Whoever has a learner runs it in place of these two, which only leave the messages for one.
  "conversation.learn": async (session, request) => nothingLearnt((await queue(session, request)).pending),
  "learning.run": async (session, request) =>
    nothingLearnt((await countPending(session, filterOf(session, request))).pending),
  "learning.pending": (session, request) => countPending(session, filterOf(session, request)),
  "learning.queue": queue,
  "learning.claim": claim,
  "learning.renew": renew,
  "learning.check": check,
  "learning.submit": submit,
  "learning.release": release,
} satisfies Partial<Handlers>;
