import { hash } from "node:crypto";
import type { ReviewRecord } from "../../api/review.js";
import { CustodyError } from "../../core/errors.js";

const DIGEST_LENGTH = 12;

/** It covers all that a decision rests on and that can change: the standing, the text and the copies. */
export function itemVersion(item: Omit<ReviewRecord, "version">): string {
  const { id, review, rule, content, copies, plan } = item;
  const state = JSON.stringify([id, review, rule, content, copies, plan?.history.length]);
  // The letter keeps a command line from reading it as an option.
  return `v${hash("sha256", state, "base64url").slice(0, DIGEST_LENGTH)}`;
}

/** How many ids, and their sum. That tells two sets of waiting items apart, and the database can work it out. */
export type Tally = [count: number, sum: number];

export const tallyOf = (ids: readonly number[]): Tally => [ids.length, ids.reduce((sum, id) => sum + id, 0)];

/** What a group held when it was read. */
export interface GroupState {
  ledgerSize: number;
  newest: number;
  memories: Tally;
  plans: Tally;
}

export const groupVersion = ({ ledgerSize, newest, memories, plans }: GroupState): string =>
  `g${[ledgerSize, newest, ...memories, ...plans].join(".")}`;

export function parseGroupVersion(version: string): GroupState {
  if (!/^g\d{1,15}(\.\d{1,15}){5}$/.test(version))
    throw new CustodyError("invalid-input", "version: with a source, give the version of its group in review.groups.");
  const [ledgerSize = 0, newest = 0, ...tallies] = version.slice(1).split(".").map(Number);
  return { ledgerSize, newest, memories: tallies.slice(0, 2) as Tally, plans: tallies.slice(2) as Tally };
}
