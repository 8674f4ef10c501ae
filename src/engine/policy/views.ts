import type { GrantView, WithdrawalView } from "../../api/trust.js";
import { formatId } from "../../core/ids.js";
import type { Grant, Withdrawal } from "../../core/sources.js";
import { isoTime, isoTimeOrNull } from "../../core/time.js";

export const grantView = ({ from, until, ended, ...rest }: Grant, now: number): GrantView => ({
  ...rest,
  at: isoTime(from),
  until: isoTimeOrNull(until),
  status: ended ?? (now < (until ?? Infinity) ? "active" : "expired"),
});

export const withdrawalView = ({ from, until, incident, ...rest }: Withdrawal): WithdrawalView => ({
  ...rest,
  at: isoTime(from),
  until: isoTimeOrNull(until),
  incident: formatId("inc", incident),
  status: until === null ? "active" : "ended",
});
