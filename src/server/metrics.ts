import type { StoreStatus } from "../api/audit.js";

/** A metric's samples: the text that follows its name, with the value. */
type Samples = Iterable<[string, number]>;

const BUCKETS = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, Infinity];

const family = (name: string, type: string, help: string, samples: Samples): string =>
  `# HELP ${name} ${help}\n# TYPE ${name} ${type}\n${[...samples].map(([rest, value]) => `${name}${rest} ${value}\n`).join("")}`;

const gauge = (name: string, help: string, value: number): string => family(name, "gauge", help, [["", value]]);

const add = (counts: Map<string, number>, labels: string): void =>
  void counts.set(labels, (counts.get(labels) ?? 0) + 1);

const storeFamilies = ({ memories, queue, ledger, ...status }: StoreStatus): string[] => [
  family(
    "custody_memories",
    "gauge",
    "Stored memories.",
    Object.entries(memories).map(([name, count]) => [`{status="${name}"}`, count]),
  ),
  gauge("custody_review_waiting", "Items that wait for review.", queue.waiting),
  gauge("custody_review_oldest_seconds", "Age of the oldest item that waits for review.", queue.ageSeconds ?? 0),
  gauge("custody_incidents_standing", "Incidents that have not been lifted.", status.standingIncidents),
  gauge("custody_ledger_entries", "Entries in the ledger.", ledger.entries),
  gauge("custody_ledger_unsigned_entries", "Entries after the newest checkpoint.", ledger.unsigned),
  gauge(
    "custody_last_sweep_timestamp_seconds",
    "When the store was last swept.",
    status.lastSweep ? Date.parse(status.lastSweep) / 1000 : 0,
  ),
];

/** Prometheus's text format. Every label comes from a fixed list, so none needs escaping or can hold users' text. */
export class Metrics {
  private readonly requests = new Map<string, number>();
  private readonly decisions = new Map<string, number>();
  private readonly failures = new Map<string, number>();
  private readonly times = new Map<string, { counts: number[]; sum: number }>();

  answered(route: string, status: number, seconds: number): void {
    add(this.requests, `{route="${route}",status="${status}"}`);
    let times = this.times.get(route);
    if (!times) {
      times = { counts: BUCKETS.map(() => 0), sum: 0 };
      this.times.set(route, times);
    }
    (times.counts[BUCKETS.findIndex((bound) => seconds <= bound)] as number)++;
    times.sum += seconds;
  }

  decided({ verdict, rule = "" }: { verdict: string; rule?: string }): void {
    add(this.decisions, `{verdict="${verdict}",rule="${rule}"}`);
  }

  failed(task: "sweep" | "upkeep"): void {
    add(this.failures, `{task="${task}"}`);
  }

  private *durations(): Samples {
    for (const [route, { counts, sum }] of this.times) {
      let total = 0;
      for (const [place, bound] of BUCKETS.entries()) {
        total += counts[place] as number;
        yield [`_bucket{route="${route}",le="${bound === Infinity ? "+Inf" : bound}"}`, total];
      }
      yield [`_sum{route="${route}"}`, sum];
      yield [`_count{route="${route}"}`, total];
    }
  }

  /** `status` is absent when the store did not answer, which is when the rest matters most. */
  render(status: StoreStatus | undefined): string {
    return [
      family("custody_http_requests_total", "counter", "Requests that this server answered.", this.requests),
      family("custody_http_request_duration_seconds", "histogram", "Time to answer a request.", this.durations()),
      family("custody_decisions_total", "counter", "Proposals that this server decided.", this.decisions),
      family("custody_background_failures_total", "counter", "Failures of scheduled work.", this.failures),
      gauge("process_resident_memory_bytes", "Resident memory.", process.memoryUsage.rss()),
      gauge("custody_store_up", "Whether the store answered.", status ? 1 : 0),
      ...(status ? storeFamilies(status) : []),
    ].join("");
  }
}
