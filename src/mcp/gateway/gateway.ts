import { setTimeout as sleep } from "node:timers/promises";
import type { Custody } from "../../api/custody.js";
import { CustodyError, messageOf } from "../../core/errors.js";
import type { Offered } from "../tools.js";
import type { UpstreamConfig } from "./config.js";
import { forwarded } from "./forward.js";
import { type Fronted, Upstream } from "./upstream.js";

/** How long a listing waits for a slow server. Its tools are announced when they come. */
const PATIENCE = 10_000;

/** Other MCP servers, offered as one. None starts before it is asked for, as a client may launch us only to probe. */
export class Gateway {
  /** Called when the tools differ from those that the client was given. */
  onChange: () => void = () => {};
  readonly #upstreams: Upstream[];
  /** Those that have not answered an earlier listing, and are not waited for again. */
  readonly #overdue = new Set<Upstream>();
  /** Listings that the client is waiting for, which will carry any change. */
  #awaited = 0;
  #hasListed = false;

  constructor(configs: UpstreamConfig[], custody: Custody, scope: string, warn: (message: string) => void) {
    const clash = custody.actions.tools().find(({ name }) => configs.some((c) => name.startsWith(`${c.prefix}__`)));
    if (clash)
      throw new CustodyError(
        "invalid-input",
        `The operation ${clash.name} has the same name as a server's tool. Rename it.`,
      );
    const reported = new Set<string>();

    async function pin(fronted: Fronted[]): Promise<void> {
      const tools = fronted.map(({ tool, revision }) => ({ tool, revision }));
      const changed = await custody.trust.pin({ scope, tools }).catch((error: unknown) => {
        warn(`The tools could not be pinned: ${messageOf(error)}`);
        throw error;
      });
      for (const { tool, latest } of changed.filter((each) => !reported.has(each.latest))) {
        reported.add(latest);
        warn(
          `${tool} has changed since it was pinned, so its results are unknown. \`custody trust grant\` accepts it.`,
        );
      }
    }

    const changed = (): void => {
      if (this.#hasListed && this.#awaited === 0) this.onChange();
    };
    this.#upstreams = configs.map((config) => new Upstream(config, { pin, changed, warn }));
  }

  /** Asks every server afresh. One that fails leaves the others' tools on offer. */
  async list(): Promise<Offered[]> {
    this.#awaited++;
    const pending = new Set(this.#upstreams.filter((upstream) => !this.#overdue.has(upstream)));
    const listed = [...pending].map((upstream) =>
      upstream.refresh().finally(() => {
        pending.delete(upstream);
        this.#overdue.delete(upstream);
      }),
    );
    await Promise.race([Promise.allSettled(listed), sleep(PATIENCE, undefined, { ref: false })]);
    for (const upstream of pending) this.#overdue.add(upstream);
    this.#awaited--;
    this.#hasListed = true;
    return this.#upstreams.flatMap((upstream) => [...upstream.tools.values()].map((tool) => forwarded(upstream, tool)));
  }

  async find(name: string): Promise<Offered | undefined> {
    const upstream = this.#upstreams.find(({ config }) => name.startsWith(`${config.prefix}__`));
    if (!upstream) return undefined;
    if (!upstream.tools.has(name)) await upstream.current().catch(() => {});
    const tool = upstream.tools.get(name);
    return tool && forwarded(upstream, tool);
  }

  async close(): Promise<void> {
    await Promise.allSettled(this.#upstreams.map((upstream) => upstream.close()));
  }
}
