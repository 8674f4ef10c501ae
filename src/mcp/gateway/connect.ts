import {
  Client,
  ProtocolError,
  SSEClientTransport,
  StreamableHTTPClientTransport,
  type Transport,
} from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { IDENTITY, MESSAGE_BYTES } from "../identity.js";
import type { UpstreamConfig } from "./config.js";

/** Long enough for `npx` to fetch a server. */
const START_TIME = 120_000;
const MOST_PAGES = 1000;

function transportTo(config: UpstreamConfig): Transport {
  if ("command" in config) {
    const { command, args, cwd } = config;
    // The SDK adds only PATH, HOME and the like, so our token and signing key stay here.
    const env = { ...config.env, CUSTODY_BEHIND_GATEWAY: "1" };
    return new StdioClientTransport({ command, args, cwd, env, maxBufferSize: MESSAGE_BYTES });
  }
  const [url, options] = [new URL(config.url), { requestInit: { headers: config.headers } }];
  return config.sse ? new SSEClientTransport(url, options) : new StreamableHTTPClientTransport(url, options);
}

/** The client declares no capability, so a server cannot reach the model or the user by sampling or elicitation. */
export async function connect(config: UpstreamConfig, onChanged: () => void, signal: AbortSignal): Promise<Client> {
  async function attempt(mode: "legacy" | "auto"): Promise<Client> {
    const client = new Client(IDENTITY, {
      versionNegotiation: { mode },
      listMaxPages: MOST_PAGES,
      listChanged: { tools: { autoRefresh: false, debounceMs: 0, onChanged } },
    });
    const transport = transportTo(config);
    // The SDK closes a failed connection without waiting, and a program that hangs would then outlive us.
    const close = transport.close.bind(transport);
    let closed: Promise<void> | undefined;
    transport.close = () => (closed ??= close());
    try {
      await client.connect(transport, { timeout: START_TIME, signal });
      return client;
    } catch (error) {
      await transport.close();
      throw error;
    }
  }
  if ("url" in config) return attempt(config.sse ? "legacy" : "auto");
  // Negotiating starts a program twice, so that is kept for one which turns the older protocol down.
  return attempt("legacy").catch((error: unknown) => {
    if (error instanceof ProtocolError) return attempt("auto");
    throw error;
  });
}
