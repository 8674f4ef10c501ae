import type { JSX } from "preact";
import type { UndoReport } from "../../api/actions.js";
import type { Damage, IncidentReport } from "../../api/incidents.js";
import { counted } from "../../core/wording.js";
import { call, request } from "../api.js";
import { figure, memories, sourceText, windowText } from "../format.js";
import { go } from "../route.js";
import type { Change } from "../session.js";
import { Facts } from "../ui/parts.js";
import { plansIn } from "./report.js";

// Each change is built from a report, so what is confirmed is the very window whose counts were shown.

const summary = (damage: Damage, promise: string): JSX.Element => (
  <>
    <Facts
      of={{
        "Window (UTC)": `${windowText(damage)}${damage.strict ? ", strict" : ""}`,
        Revoked: memories(damage.revoked),
        Preserved: memories(damage.preserved),
        "Actions reached": figure(plansIn(damage)),
      }}
    />
    <p class="muted">{promise}</p>
  </>
);

export function revoking(preview: Damage): Change {
  const { selector, since, until, strict } = preview;
  return {
    title: `Revoke ${sourceText(selector)}?`,
    verb: "Revoke",
    dangerous: true,
    body: summary(
      preview,
      "Agents stop recalling these at once. Nothing is destroyed: you can move the window, or lift it.",
    ),
    async make(reason) {
      const { id, revoked } = await call("incidents.open", { ...selector, since, until, strict, reason, limit: 0 });
      go("incidents", { incident: id });
      return `Opened ${id}: ${memories(revoked)} revoked.`;
    },
  };
}

export function amending(id: string, preview: Damage): Change {
  const { since, until, strict } = preview;
  return {
    title: `Move the window of ${id}?`,
    verb: "Amend",
    body: summary(preview, "What falls outside the new window can be recalled again."),
    async make(reason) {
      const { revoked } = await call("incidents.amend", { id, since, until, strict, reason, limit: 0 });
      return `Amended ${id}: ${memories(revoked)} revoked.`;
    },
  };
}

export const lifting = ({ id, revoked }: IncidentReport): Change => ({
  title: `Lift ${id}?`,
  verb: "Lift",
  body: <p>It stops withholding {memories(revoked)}. Those that another incident reaches stay revoked.</p>,
  async make(reason) {
    const { released, stillRevoked } = await call("incidents.lift", { id, reason });
    return `Lifted ${id}: ${memories(released)} released${stillRevoked > 0 ? `, ${figure(stillRevoked)} still revoked` : ""}.`;
  },
});

export const undoing = (id: string, onReport: (report: UndoReport) => void): Change => ({
  title: `Undo the actions that ${id} reaches?`,
  verb: "Undo",
  dangerous: true,
  body: (
    <p>
      Applied plans are undone in your own data, newest first. One whose data has changed since is left, and listed.
    </p>
  ),
  async make(reason) {
    const report = await request<UndoReport>("operations/undoIncident", { id, reason });
    onReport(report);
    const failed = report.failed.length > 0 ? ` ${figure(report.failed.length)} could not be undone.` : "";
    return `Undid ${counted(report.undone.length, "action")}.${failed}`;
  },
});
