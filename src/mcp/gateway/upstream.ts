import { type Client, ProtocolError, SdkError, SdkErrorCode, type Tool } from "@modelcontextprotocol/client";
import { digestOf } from "../../agent/identity.js";
import { CustodyError, messageOf } from "../../core/errors.js";
import type { UpstreamConfig } from "./config.js";
import { connect } from "./connect.js";
import { namesFor } from "./names.js";

export interface Fronted {
  /** Our name for it. */
  tool: string;
  /** As its server gave it. */
  definition: Tool;
  revision: string;
}

interface Listing {
  client: Client;
  tools: Map<string, Fronted>;
}

interface Overseer {
  pin(tools: Fronted[]): Promise<void>;
  changed(): void;
  warn(message: string): void;
}

function fronted({ prefix, hidden }: UpstreamConfig, definitions: Tool[]): Map<string, Fronted> {
  const shown = definitions.filter(({ name }) => !hidden.includes(name));
  const nameOf = namesFor(
    prefix,
    shown.map(({ name }) => name),
  );
  const tools = shown.map((each) => ({ tool: nameOf(each.name), definition: each, revision: digestOf(each) }));
  return new Map(tools.map((each) => [each.tool, each]));
}

/** What the SDK throws for an answer that it cannot use. */
const UNUSABLE = new Set([
  SdkErrorCode.InvalidResult,
  SdkErrorCode.UnsupportedResultType,
  SdkErrorCode.InputRequiredRoundsExceeded,
]);

const isAnswer = (error: unknown): boolean =>
  error instanceof ProtocolError || (error instanceof SdkError && UNUSABLE.has(error.code));

const fingerprint = (tools: Map<string, Fronted>): string => [...tools.values()].map((each) => each.revision).join();

/** One server behind the gateway. If it stops, the next call or listing starts it again. */
export class Upstream {
  readonly config: UpstreamConfig;
  /** As last pinned. They stay on offer while the server is down, so that a call can bring it back. */
  tools = new Map<string, Fronted>();
  readonly #overseer: Overseer;
  readonly #closing = new AbortController();
  #client: Client | undefined;
  /** Absent while the definitions may be out of date. */
  #listing: Promise<Listing> | undefined;
  /** A listing that has not begun, which everyone who asks meanwhile can share. */
  #queued: Promise<Listing> | undefined;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(config: UpstreamConfig, overseer: Overseer) {
    this.config = config;
    this.#overseer = overseer;
  }

  /** The definitions in force, once they are pinned. */
  current(): Promise<Listing> {
    return this.#listing ?? this.refresh();
  }

  /** As `current`, but it starts nothing: `undefined` if the definitions are in doubt. */
  async settled(): Promise<Listing | undefined> {
    return this.#listing?.catch(() => undefined);
  }

  refresh(): Promise<Listing> {
    if (this.#queued) return this.#queued;
    const listing = this.#queue.then(() => {
      this.#queued = undefined;
      return this.#list();
    });
    this.#queue = listing.catch(() => {
      if (this.#listing === listing) this.#listing = undefined;
    });
    this.#queued = listing;
    this.#listing = listing;
    return listing;
  }

  /** Hangs up unless the server itself answered, since an HTTP session that is lost never says so. */
  failed(client: Client, error: unknown): void {
    if (isAnswer(error) || this.#client !== client) return;
    this.#forget();
    void client.close().catch(() => {});
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await this.#client?.close();
    await this.#queue;
    await this.#client?.close();
  }

  #forget(): void {
    this.#client = undefined;
    this.#listing = undefined;
  }

  async #connect(): Promise<Client> {
    this.#closing.signal.throwIfAborted();
    const client = await connect(this.config, () => void this.refresh(), this.#closing.signal);
    client.onclose = () => {
      if (this.#client !== client || this.#closing.signal.aborted) return;
      this.#forget();
      this.#overseer.warn(`The server ${this.config.name} has stopped. The next call starts it again.`);
    };
    return client;
  }

  async #list(): Promise<Listing> {
    const { name } = this.config;
    let listing: Listing;
    try {
      this.#client ??= await this.#connect();
      const client = this.#client;
      // Asked first, because otherwise the SDK says so on standard output, which is the client's.
      const offers = client.getServerCapabilities()?.tools;
      const { tools } = offers ? await client.listTools(undefined, { cacheMode: "refresh" }) : { tools: [] };
      listing = { client, tools: fronted(this.config, tools) };
    } catch (error) {
      if (this.#client) this.failed(this.#client, error);
      if (!this.#closing.signal.aborted) this.#overseer.warn(`The server ${name} is unavailable: ${messageOf(error)}`);
      // The cause may be in the server's own words, which the model gets only when witnessed.
      throw new CustodyError("store-unavailable", `Not run: the server ${name} is unavailable. The log has the cause.`);
    }
    await this.#overseer.pin([...listing.tools.values()]);
    const hasChanged = fingerprint(listing.tools) !== fingerprint(this.tools);
    this.tools = listing.tools;
    if (hasChanged) this.#overseer.changed();
    return listing;
  }
}
