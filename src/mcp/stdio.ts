import type { Server } from "@modelcontextprotocol/server";
import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
import { MESSAGE_BYTES } from "./identity.js";
import { mcpServer, type Service } from "./server.js";

/** Serves one client, in whichever protocol version it opens with, until it leaves or `stop` aborts. */
export async function serveOverStdio(service: Service, stop: AbortSignal): Promise<void> {
  const transport = new StdioServerTransport(process.stdin, process.stdout, { maxBufferSize: MESSAGE_BYTES });
  let current: Server | undefined;
  const handle = serveStdio(() => (current = mcpServer(service)), { transport, onerror: service.onError });
  // A client that has not connected yet will list the tools anyway.
  if (service.gateway) service.gateway.onChange = () => void current?.sendToolListChanged().catch(() => {});
  await new Promise<void>((resolve) => {
    const { onclose } = transport;
    transport.onclose = () => {
      onclose?.();
      resolve();
    };
    if (stop.aborted) resolve();
    stop.addEventListener("abort", () => resolve());
  });
  await handle.close();
}
