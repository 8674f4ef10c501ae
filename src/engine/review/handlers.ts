import type { Handlers } from "../handler.js";
import { readWholeText } from "./evidence.js";
import { showItem } from "./item.js";
import { listWaiting, reviewGroups } from "./queue.js";
import { decideItems } from "./review.js";

export const REVIEW_HANDLERS = {
  "review.groups": reviewGroups,
  "review.list": listWaiting,
  "review.show": showItem,
  "review.read": readWholeText,
  "review.approve": (session, request) => decideItems(session, request, "approved"),
  "review.reject": (session, request) => decideItems(session, request, "rejected"),
} satisfies Partial<Handlers>;
