import type { Handlers } from "../handler.js";
import { report } from "./report.js";

export const REPORT_HANDLERS = { "ledger.report": report } satisfies Partial<Handlers>;
