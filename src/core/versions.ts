import { CustodyError } from "./errors.js";

/** The change that the caller did not know of. */
export interface LastChange {
  /** What was done to the record, such as `rejected` or `amended`. */
  did: string;
  by: string;
  /** An ISO 8601 time. */
  at: string;
  reason?: string | null;
}

export const describeChange = ({ did, by, at, reason }: LastChange): string =>
  `${did} by ${by} at ${at}${reason ? ` (${JSON.stringify(reason)})` : ""}`;

/** The refusal of a call whose `version` is not the record's. */
export const staleVersion = (id: string, last: LastChange): CustodyError =>
  new CustodyError(
    "conflict",
    `${id} has changed since you read it: it was ${describeChange(last)}. Nothing was changed. Read it again first.`,
  );
