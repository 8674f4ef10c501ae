import { Counter, Gauge, Histogram, Registry } from "prom-client";
import { ALERT_KINDS } from "../api/alerts.js";
import type { StoreStatus } from "../api/audit.js";

export type BackgroundTask = "sweep" | "upkeep" | "learning" | "webhook" | "verify";

const BUCKETS = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10];

/** Made anew for each scrape, since the store's figures are those within the scopes of the token that asks. */
function gaugesOf(store: StoreStatus | undefined): Registry {
  const registry = new Registry();
  const registers = [registry];
  const gauge = (name: string, help: string, value: number): void => new Gauge({ name, help, registers }).set(value);
  gauge("process_resident_memory_bytes", "Resident memory.", process.memoryUsage.rss());
  gauge("custody_store_up", "Whether the store answered.", store ? 1 : 0);
  if (!store) return registry;

  const { queue, ledger, lastSweep } = store;
  const memories = new Gauge({ name: "custody_memories", help: "Stored memories.", labelNames: ["status"], registers });
  for (const [status, count] of Object.entries(store.memories)) memories.set({ status }, count);
  gauge("custody_review_waiting", "Items that wait for review.", queue.waiting);
  gauge("custody_review_oldest_seconds", "Age of the oldest item that waits for review.", queue.ageSeconds ?? 0);
  gauge("custody_learning_pending", "Messages that wait for a learner.", store.learning.pending);
  gauge("custody_learning_missed", "Messages that were never learnt from.", store.learning.missed);
  gauge("custody_embeddings_pending", "Live memories that wait for a vector.", store.embeddings?.pending ?? 0);
  gauge("custody_incidents_standing", "Incidents that have not been lifted.", store.standingIncidents);
  gauge("custody_ledger_entries", "Entries in the ledger.", ledger.entries);
  gauge("custody_ledger_unsigned_entries", "Entries after the newest checkpoint.", ledger.unsigned);
  const alerts = new Gauge({ name: "custody_alerts_open", help: "Open alerts.", labelNames: ["kind"], registers });
  for (const kind of ALERT_KINDS) alerts.set({ kind }, store.alerts.filter((alert) => alert.kind === kind).length);
  const ofWebhooks = (field: "pending" | "dropped"): number =>
    store.webhooks.reduce((sum, each) => sum + each[field], 0);
  gauge("custody_webhook_pending", "Events that a webhook has not accepted yet.", ofWebhooks("pending"));
  gauge("custody_webhook_dropped", "Events that a webhook will never get.", ofWebhooks("dropped"));
  const sweptAt = lastSweep ? Date.parse(lastSweep) / 1000 : 0;
  gauge("custody_last_sweep_timestamp_seconds", "When the store was last swept.", sweptAt);
  return registry;
}

/** One server's Prometheus metrics. Every label comes from a fixed list, so none can hold users' text. */
export class Metrics {
  private readonly registry = new Registry();
  private readonly requests = new Counter({
    name: "custody_http_requests_total",
    help: "Requests that this server answered.",
    labelNames: ["route", "status"],
    registers: [this.registry],
  });
  private readonly durations = new Histogram({
    name: "custody_http_request_duration_seconds",
    help: "Time to answer a request.",
    labelNames: ["route"],
    buckets: BUCKETS,
    registers: [this.registry],
  });
  private readonly decisions = new Counter({
    name: "custody_decisions_total",
    help: "Proposals that this server decided.",
    labelNames: ["verdict", "rule"],
    registers: [this.registry],
  });
  private readonly failures = new Counter({
    name: "custody_background_failures_total",
    help: "Failures of scheduled work.",
    labelNames: ["task"],
    registers: [this.registry],
  });

  answered(route: string, status: number, seconds: number): void {
    this.requests.inc({ route, status });
    this.durations.observe({ route }, seconds);
  }

  decided({ verdict, rule = "" }: { verdict: string; rule?: string }): void {
    this.decisions.inc({ verdict, rule });
  }

  failed(task: BackgroundTask): void {
    this.failures.inc({ task });
  }

  /** `status` is absent when the store did not answer, which is when the rest matters most. */
  render(status: StoreStatus | undefined): Promise<string> {
    return Registry.merge([this.registry, gaugesOf(status)]).metrics();
  }
}
