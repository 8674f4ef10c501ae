import { messageOf } from "../core/errors.js";

/** Where a failure goes that no call can throw, unless the host gives an `onError`. */
export const warn = (error: unknown): void => process.emitWarning(messageOf(error), "CustodyWarning");

/** For background work, which a listener that throws must not end. */
export function reportTo(onError: (error: unknown) => void, error: unknown): void {
  try {
    onError(error);
  } catch (thrown) {
    warn(thrown);
  }
}
