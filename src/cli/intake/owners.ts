import { CustodyError } from "../../core/errors.js";
import type { Transcript } from "../../transcripts/read.js";

export interface OwnerFlags {
  user?: string;
  account?: string;
  shared?: boolean;
}

/** Whose conversation it is. It throws where a guess could give one person's chats to another, or to everyone. */
export function ownerOf(
  flags: OwnerFlags,
  { user, account, speaker, personal, place }: Transcript,
): string | undefined {
  if (user !== undefined) return user;
  if (account !== undefined) {
    if (flags.user !== undefined && flags.account === undefined)
      throw new CustodyError(
        "invalid-input",
        `${place}: This belongs to the account ${account}, and an export may hold several. ` +
          `Add --account ${account} if that is ${flags.user}, or leave out --user to keep the accounts' ids.`,
      );
    return account === flags.account ? flags.user : account;
  }
  if (personal && flags.user === undefined && !flags.shared)
    throw new CustodyError(
      "invalid-input",
      `${place}: This is one person's data export, and it does not say whose. Name them with --user, or pass --shared.`,
    );
  return flags.user ?? speaker;
}
