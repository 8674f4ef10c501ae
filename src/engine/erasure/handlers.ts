import type { Handlers } from "../handler.js";
import { erase } from "./erase.js";

export const ERASURE_HANDLERS = {
  "memories.erase": erase,
} satisfies Partial<Handlers>;
