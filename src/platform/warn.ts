import { messageOf } from "../core/errors.js";

/** Where a failure goes that no call can throw, unless the host gives an `onError`. */
export const warn = (error: unknown): void => process.emitWarning(messageOf(error), "CustodyWarning");
