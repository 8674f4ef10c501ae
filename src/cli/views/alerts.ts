import type { Alert, AlertKind, WebhookStatus } from "../../api/alerts.js";
import type { Common } from "../command.js";
import { clip, count, figure, nextSteps, quoted, when } from "../format.js";

const NAMES_WIDTH = 120;

export function alertLines({ id, summary, sources, ids, scope, since }: Alert): string[] {
  const details = [
    sources.length > 0 && clip(sources.join(", "), NAMES_WIDTH),
    ids.join(" "),
    scope !== null && `in ${clip(scope, NAMES_WIDTH)}`,
    since !== null && `since ${when(since)}`,
  ].filter(Boolean);
  return [`${id}  ${summary}`, `${" ".repeat(id.length)}  ${details.join("; ")}`];
}

type NextStep = [command: string, purpose: string];

const STEPS: Record<AlertKind, (alert: Alert) => NextStep> = {
  "ledger-failed": () => ["verify", "find the fault"],
  "refusals-jumped": ({ sources: [source = ""], since, jump }) =>
    jump?.isTool
      ? [`revoke --tool ${quoted(source)} --since ${when(since)}`, "preview what revoking it would withdraw"]
      : [`why --source ${quoted(source)}`, "see what was refused"],
  incident: ({ ids }) => [`incident show ${ids[0]}`, "see what is withdrawn"],
  "outcome-unknown": () => ["actions list --status unknown", "find out what happened, and settle it"],
  "tool-changed": () => ["trust list", "see which definitions changed"],
  "plan-held": () => ["review list", "decide what is waiting"],
  "queue-ageing": () => ["review list", "decide what is waiting"],
};

export function alertSteps(flags: Common, alerts: Alert[]): string[] {
  const steps = new Map(alerts.map((alert) => STEPS[alert.kind](alert)));
  return nextSteps(flags, ...steps, ["alert dismiss ID --reason TEXT", "close one that needs nothing"]);
}

export function webhookLine({ id, pending, oldest, dropped, lastError }: WebhookStatus): string {
  const backlog = pending > 0 ? `${count(pending, "event")} pending since ${when(oldest)}` : "up to date";
  const failure = lastError ? ` Last error, ${when(lastError.at)}: ${lastError.message}.` : "";
  return `${id}: ${backlog}${dropped > 0 ? `, ${figure(dropped)} dropped` : ""}.${failure}`;
}
