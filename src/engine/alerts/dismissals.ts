import { REVIEW_WINDOW } from "../../api/review.js";
import { sees } from "../../core/caller.js";
import type { Reader } from "../../store/database.js";
import { readRecords } from "../../store/queries/records.js";
import { type Cause, hasNewPart } from "./cause.js";

export const DISMISSAL = "alert-dismissal";

export interface Dismissal {
  alert: string;
  /** The scopes of the token that made it, so that one department cannot silence another's. */
  scopes?: readonly string[];
  parts: string[];
  at: number;
}

export const readDismissals = (reader: Reader): Promise<Dismissal[]> => readRecords(reader, DISMISSAL);

export function isDismissed(
  cause: Cause,
  scopes: readonly string[] | undefined,
  dismissals: readonly Dismissal[],
  now: number,
): boolean {
  const { id, kind, scope } = cause.alert;
  // An alert that lies in one scope is the same for everyone who sees it.
  const reach = scope === null ? scopes : [scope];
  const isWideEnough = (dismissal: Dismissal): boolean =>
    [reach, scopes].some((each) => (each ?? [undefined]).every((one) => sees(dismissal, one)));
  return dismissals.some(
    (dismissal) =>
      dismissal.alert === id &&
      isWideEnough(dismissal) &&
      !hasNewPart(cause, dismissal.parts) &&
      // By then every item that was waiting has expired, so the queue is another.
      (kind !== "queue-ageing" || now - dismissal.at < REVIEW_WINDOW),
  );
}
