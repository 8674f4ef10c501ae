import type { JSX } from "preact";
import type { WebhookStatus } from "../../api/alerts.js";
import type { StoreStatus } from "../../api/audit.js";
import type { LearningStatus } from "../../api/learning.js";
import type { MirrorStatus } from "../../api/mirrors.js";
import { counted } from "../../core/wording.js";
import { ago, figure, span } from "../format.js";
import { Badge, Card } from "../ui/parts.js";
import { Table } from "../ui/table.js";

interface Backlog {
  name: string;
  pending: number;
  isFailing: boolean;
  details: (string | false | null)[];
}

const ofLearning = ({ pending, oldest, failing, learnt, missed }: LearningStatus): Backlog => ({
  name: "Learning",
  pending,
  isFailing: failing > 0,
  details: [
    oldest && `oldest ${ago(oldest)}`,
    failing > 0 && `${figure(failing)} to be retried`,
    `${counted(learnt, "message")} learnt`,
    missed > 0 && `${figure(missed)} missed`,
  ],
});

const ofWebhook = ({ id, pending, oldest, dropped, lastDelivered, lastError }: WebhookStatus): Backlog => ({
  name: "Webhook",
  pending,
  isFailing: lastError !== null,
  details: [
    lastError?.message ?? (lastDelivered && `last delivery ${ago(lastDelivered)}`),
    oldest && `oldest ${ago(oldest)}`,
    dropped > 0 && `${counted(dropped, "event")} dropped`,
    id,
  ],
});

const ofMirror = ({ name, backlog: { puts, deletes, ageSeconds }, lastError }: MirrorStatus): Backlog => ({
  name: "Mirror",
  pending: puts + deletes,
  isFailing: ageSeconds !== null && lastError !== null,
  details: [name, deletes > 0 && counted(deletes, "delete"), ageSeconds !== null && `oldest ${span(ageSeconds)} ago`],
});

function backlogsIn({ learning, embeddings, webhooks, mirrors }: StoreStatus): Backlog[] {
  const hasLearner = learning.learnt + learning.pending + learning.missed > 0;
  return [
    ...(hasLearner ? [ofLearning(learning)] : []),
    ...(embeddings
      ? [{ name: "Embedding", pending: embeddings.pending, isFailing: false, details: [embeddings.embedder] }]
      : []),
    ...webhooks.map(ofWebhook),
    ...mirrors.map(ofMirror),
  ];
}

function State({ pending, isFailing }: Backlog): JSX.Element {
  if (isFailing) return <Badge word="failing" tone="bad" />;
  return pending > 0 ? <Badge word="pending" /> : <Badge word="up to date" tone="good" />;
}

/** The work that goes on behind the writes. A store that has none shows no card. */
export function Backlogs({ status }: { status: StoreStatus }): JSX.Element | null {
  const rows = backlogsIn(status);
  if (rows.length === 0) return null;
  return (
    <Card title="Backlogs" flush>
      <Table
        rows={rows}
        columns={[
          ["Work", ({ name }) => name],
          ["State", State],
          ["Pending", ({ pending }) => figure(pending), "end"],
          ["Details", ({ details }) => details.filter(Boolean).join(", "), "wide"],
        ]}
      />
    </Card>
  );
}
