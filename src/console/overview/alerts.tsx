import type { JSX } from "preact";
import type { Alert, AlertKind } from "../../api/alerts.js";
import { call } from "../api.js";
import { figure, moment } from "../format.js";
import { href } from "../route.js";
import { type Ability, useSession } from "../session.js";
import { Badge, Button, Card, pageOf, type Tone } from "../ui/parts.js";

export const UNKNOWN_PLANS = href("review", { plans: "unknown" });

interface Lead {
  text: string;
  to: string;
  needs: Ability;
}

const review = (): Lead => ({ text: "Review", to: href("review"), needs: "review.list" });

function leadOfJump({ sources: [source], since, jump }: Alert, mayPreview: boolean): Lead {
  return jump?.isTool && mayPreview
    ? { text: "Preview a revocation", to: href("incidents", { tool: source, since }), needs: "incidents.preview" }
    : { text: "See what was refused", to: href("memories", { source, about: source }), needs: "memories.why" };
}

const KINDS: Record<AlertKind, { title: string; tone: Tone; lead(alert: Alert, mayPreview: boolean): Lead }> = {
  "ledger-failed": {
    title: "ledger",
    tone: "bad",
    lead: () => ({ text: "Verify", to: href("ledger"), needs: "ledger.entries" }),
  },
  "refusals-jumped": { title: "refusals", tone: "bad", lead: leadOfJump },
  incident: {
    title: "incident",
    tone: "bad",
    lead: ({ ids: [id = ""] }) => ({ text: "Open the incident", to: pageOf(id), needs: "incidents.show" }),
  },
  "outcome-unknown": {
    title: "outcome",
    tone: "warn",
    lead: () => ({ text: "See the plans", to: UNKNOWN_PLANS, needs: "actions.list" }),
  },
  "tool-changed": {
    title: "tool",
    tone: "warn",
    lead: () => ({ text: "See the tools", to: href("trust"), needs: "trust.list" }),
  },
  "plan-held": { title: "plan", tone: "warn", lead: review },
  "queue-ageing": { title: "queue", tone: "warn", lead: review },
};

function Row({ alert }: { alert: Alert }): JSX.Element {
  const { may, confirm } = useSession();
  const { id, kind, summary, sources, scope, since } = alert;
  const { title, tone, lead } = KINDS[kind];
  const { text, to, needs } = lead(alert, may("incidents.preview"));
  const dismiss = (): void =>
    confirm({
      title: "Dismiss this alert?",
      verb: "Dismiss",
      body: <p>{summary} It opens again if it comes to cover something new.</p>,
      async make(reason) {
        await call("alerts.dismiss", { id, version: alert.version, reason });
        return "Dismissed.";
      },
    });
  return (
    <li>
      <Badge word={title} tone={tone} />
      <div>
        {summary}
        <small class="muted">
          {sources.length > 0 && <code>{sources.join(", ")}</code>}
          {scope && ` in ${scope}`}
          {since && ` since ${moment(since)}`}
        </small>
      </div>
      <div class="row">
        {may(needs) && (
          <a class="button" href={to}>
            {text}
          </a>
        )}
        {may("alerts.dismiss") && (
          <Button kind="quiet" onClick={dismiss}>
            Dismiss
          </Button>
        )}
      </div>
    </li>
  );
}

export const Alerts = ({ alerts }: { alerts: Alert[] }): JSX.Element | null =>
  alerts.length === 0 ? null : (
    <Card title="Open alerts" note={figure(alerts.length)} flush>
      <ul class="alerts">
        {alerts.map((alert) => (
          <Row key={alert.id} alert={alert} />
        ))}
      </ul>
    </Card>
  );
