import type { UndoReport } from "../../api/actions.js";
import type { IncidentPreview, IncidentReport } from "../../api/incidents.js";
import { plansIn } from "../../core/damage.js";
import { counted } from "../../core/wording.js";
import { call, request } from "../api.js";
import { figure, memories, sourceText } from "../format.js";
import { go } from "../route.js";
import type { Change } from "../session.js";
import { Facts } from "../ui/parts.js";
import { strictWindowText } from "./window.js";

// Each change is built from a report, so what is confirmed is the very window whose counts were shown.

export function revoking(preview: IncidentPreview): Change {
  const { selector, since, until, strict } = preview;
  return {
    title: `Revoke ${sourceText(selector)}?`,
    verb: "Revoke",
    dangerous: true,
    body: (
      <>
        <Facts
          of={{
            "Window (UTC)": strictWindowText(preview),
            Revoked: memories(preview.revoked),
            Preserved: memories(preview.preserved),
            "Actions reached": figure(plansIn(preview)),
            "Already standing": preview.standing.map(({ id }) => id).join(", "),
          }}
        />
        <p class="muted">
          Agents stop recalling these at once. Nothing is destroyed: you can move the window, or lift it.
        </p>
      </>
    ),
    async make(reason) {
      const { id, revoked } = await call("incidents.open", { ...selector, since, until, strict, reason, limit: 0 });
      go("incidents", { incident: id });
      return `Opened ${id}: ${memories(revoked)} revoked.`;
    },
  };
}

export function amending(incident: IncidentReport, preview: IncidentPreview, onDone: () => void): Change {
  const { id, version } = incident;
  const { since, until, strict } = preview;
  return {
    title: `Move the window of ${id}?`,
    verb: "Amend",
    body: (
      <>
        <Facts
          of={{
            "Old window": strictWindowText(incident),
            "New window": strictWindowText(preview),
            Revoked: `${memories(preview.revoked)}, in place of ${figure(incident.revoked)}`,
            Released: memories(preview.released ?? 0),
            "Actions reached": `${figure(plansIn(preview))}, in place of ${figure(plansIn(incident))}`,
          }}
        />
        <p class="muted">Times are UTC. Agents can at once recall what is released.</p>
      </>
    ),
    async make(reason) {
      const { revoked } = await call("incidents.amend", { id, version, since, until, strict, reason, limit: 0 });
      onDone();
      return `Amended ${id}: ${memories(revoked)} revoked.`;
    },
  };
}

export const lifting = ({ id, version, revoked, releasable, ...window }: IncidentReport): Change => ({
  title: `Lift ${id}?`,
  verb: "Lift",
  body: (
    <>
      <Facts
        of={{
          "Old window": strictWindowText(window),
          "New window": "None",
          Released: memories(releasable),
          "Still revoked":
            releasable < revoked && `${memories(revoked - releasable)}, by another incident or an erasure`,
        }}
      />
      <p class="muted">Times are UTC. Agents can at once recall what is released. A lifted incident stays lifted.</p>
    </>
  ),
  async make(reason) {
    const { released, stillRevoked } = await call("incidents.lift", { id, version, reason });
    return `Lifted ${id}: ${memories(released)} released${stillRevoked > 0 ? `, ${figure(stillRevoked)} still revoked` : ""}.`;
  },
});

export const undoing = (id: string): Change => ({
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
    const earlier = report.skipped.filter(({ status }) => status === "undone").length;
    const sentences = [
      (report.undone.length > 0 || earlier === 0) && `Undid ${counted(report.undone.length, "action")}.`,
      earlier > 0 && `${counted(earlier, "action")} had already been undone.`,
      report.failed.length > 0 && `${figure(report.failed.length)} could not be undone.`,
    ];
    return sentences.filter(Boolean).join(" ");
  },
});
