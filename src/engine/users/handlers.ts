import type { Handlers } from "../handler.js";
import { confirmItem, rejectItem } from "./confirm.js";
import { eraseUser, forgetMemory } from "./erase.js";
import { exportUser } from "./export.js";
import { listForUser } from "./list.js";
import { listPlansForUser } from "./plans.js";
import { addTyped, correctMemory } from "./typed.js";

export const USER_HANDLERS = {
  "user.list": listForUser,
  "user.add": addTyped,
  "user.correct": correctMemory,
  "user.forget": forgetMemory,
  "user.plans": listPlansForUser,
  "user.confirm": confirmItem,
  "user.reject": rejectItem,
  "user.export": exportUser,
  "user.erase": eraseUser,
} satisfies Partial<Handlers>;
