import type { PostgresClient, PostgresPool, Queryable } from "../../api/postgres.js";
import { CustodyError } from "../../core/errors.js";
import { TIMED_OUT, withDeadline } from "../../platform/deadline.js";
import { connectionAfter, NoAnswer } from "./errors.js";
import { queryWithSettings } from "./settings.js";

/** How long a statement may take beyond its wait for the lock, unless the URL or the pool sets `query_timeout`. */
const STATEMENT_TIME = 90_000;
const LEAST_CONNECT_TIME = 10_000;
/** As many as a default pool can hold, all of which are dead after a failover. */
const RECONNECTS = 10;

/** A lost connection is reported by the query that meets it. Unheard, the event would end the process. */
const ignore = (): void => {};

async function within<T>(timeout: number, work: Promise<T>, awaited: string): Promise<T> {
  const result = await withDeadline(timeout, work);
  if (result === TIMED_OUT) throw new NoAnswer(`no ${awaited} came within ${timeout} ms`);
  return result;
}

/** A connection taken from the pool. One that breaks or falls silent is destroyed, which ends its transaction. */
export class Lease implements Queryable {
  state: ReturnType<typeof connectionAfter> = "sound";
  private client: PostgresClient | undefined;
  private readonly timeout: number;

  constructor(client: PostgresClient, timeout: number) {
    this.client = client;
    this.timeout = timeout;
    client.on("error", ignore);
  }

  get held(): boolean {
    return this.client !== undefined;
  }

  query(config: Parameters<Queryable["query"]>[0]): Promise<unknown> {
    return this.use((client) => client.query(config));
  }

  async use(send: (client: PostgresClient) => Promise<unknown>): Promise<unknown> {
    if (!this.client) throw new Error("the connection is closed");
    try {
      return await within(this.timeout, send(this.client), "answer");
    } catch (error) {
      this.state = connectionAfter(error);
      if (this.state !== "sound") this.destroy();
      throw error;
    }
  }

  release(): void {
    this.client?.off("error", ignore);
    this.client?.release();
    this.client = undefined;
  }

  destroy(): void {
    this.client?.release(true);
    this.client = undefined;
  }
}

/** Our pool or the host's, with a limit on every wait. Its own `query` is for reads, which are safe to repeat. */
export class Connections implements Queryable {
  readonly close: () => Promise<void>;
  private readonly pool: PostgresPool;
  private readonly timeouts: Timeouts;

  constructor(pool: PostgresPool, timeouts: Timeouts, close: () => Promise<void>) {
    this.pool = pool;
    this.timeouts = timeouts;
    this.close = close;
  }

  private async lease(): Promise<Lease> {
    const connecting = this.pool.connect();
    try {
      return new Lease(await within(this.timeouts.connect, connecting, "connection"), this.timeouts.answer);
    } catch (error) {
      connecting.then((late) => late.release(), ignore);
      throw error;
    }
  }

  /** After a restart the pool may hand out connections that it does not yet know are dead. */
  async onLiveConnection<T>(start: (lease: Lease) => Promise<T>): Promise<T> {
    for (let left = RECONNECTS; ; left--) {
      const lease = await this.lease();
      try {
        return await start(lease);
      } catch (error) {
        if (lease.state !== "lost" || left === 0) throw error;
      }
    }
  }

  query(config: Parameters<Queryable["query"]>[0]): Promise<unknown> {
    return this.onLiveConnection((lease) =>
      lease.use((client) => queryWithSettings(client, config)).finally(() => lease.release()),
    );
  }
}

interface Timeouts {
  connect: number;
  answer: number;
}

function timeoutsFor(lockTimeout: number, queryTimeout: unknown): Timeouts {
  const answer = Number(queryTimeout) > 0 ? Number(queryTimeout) : lockTimeout + STATEMENT_TIME;
  return { answer, connect: Math.min(answer, Math.max(lockTimeout, LEAST_CONNECT_TIME)) };
}

async function loadDriver(): Promise<typeof import("pg").default> {
  // Next.js takes an import for optional only inside a `try`, and would fail the build of an app without pg.
  try {
    return (await import("pg")).default;
  } catch (cause) {
    throw new CustodyError("invalid-input", "A postgres:// store needs the pg package. Run: npm install pg", { cause });
  }
}

export async function connectTo(target: URL | PostgresPool, lockTimeout: number): Promise<Connections> {
  if (!(target instanceof URL)) {
    const { options } = target as { options?: { query_timeout?: number } };
    return new Connections(target, timeoutsFor(lockTimeout, options?.query_timeout), async () => {});
  }
  const pg = await loadDriver();
  const timeouts = timeoutsFor(lockTimeout, target.searchParams.get("query_timeout"));
  const pool = new pg.Pool({
    connectionString: target.href,
    connectionTimeoutMillis: timeouts.connect,
    fallback_application_name: "agent-custody",
    keepAlive: true,
    allowExitOnIdle: true,
  }).on("error", ignore);
  return new Connections(pool, timeouts, () => pool.end());
}
