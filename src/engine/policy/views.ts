import type { GrantView, WithdrawalView } from "../../api/trust.js";
import { formatId } from "../../core/ids.js";
import { type Grant, isActive, type Withdrawal } from "../../core/sources.js";
import { isoTime, isoTimeOrNull } from "../../core/time.js";

export function grantView(grant: Grant, now: number): GrantView {
  const { from, until, ended, ...rest } = grant;
  const status = isActive(grant, now) ? "active" : (ended ?? "expired");
  return { ...rest, at: isoTime(from), until: isoTimeOrNull(until), status };
}

export const withdrawalView = ({ from, until, incident, ...rest }: Withdrawal): WithdrawalView => ({
  ...rest,
  at: isoTime(from),
  until: isoTimeOrNull(until),
  incident: formatId("inc", incident),
  status: until === null ? "active" : "ended",
});
