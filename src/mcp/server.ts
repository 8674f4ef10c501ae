import { ProtocolError, ProtocolErrorCode, Server, type Tool } from "@modelcontextprotocol/server";
import type { Custody } from "../api/custody.js";
import { CustodyError } from "../core/errors.js";
import type { Binder, ConversationBinding } from "./conversation-binding.js";
import type { Gateway } from "./gateway/gateway.js";
import { IDENTITY } from "./identity.js";
import { answer, type Offered } from "./tools.js";

export interface Service {
  custody: Custody;
  bind: Binder;
  tools: readonly Offered[];
  gateway?: Gateway;
  /** Hears of a failure whose message is not for the model. */
  onError(error: unknown): void;
}

/** The SDK's low-level server, because `McpServer` would turn a malformed proposal away before the gate saw it. */
export function mcpServer({ custody, bind, tools, gateway, onError }: Service): Server {
  const server = new Server(IDENTITY, { capabilities: { tools: { listChanged: gateway !== undefined } } });

  const declared = async ({ definition, currentSchema }: Offered): Promise<Tool> =>
    currentSchema ? { ...definition, inputSchema: (await currentSchema(custody)) as Tool["inputSchema"] } : definition;

  server.setRequestHandler("tools/list", async () => ({
    tools: await Promise.all([...tools, ...((await gateway?.list()) ?? [])].map(declared)),
  }));

  server.setRequestHandler("tools/call", async ({ params: { name, arguments: args = {}, _meta } }, { mcpReq }) => {
    const tool = tools.find(({ definition }) => definition.name === name) ?? (await gateway?.find(name));
    if (!tool) throw new ProtocolError(ProtocolErrorCode.InvalidParams, "There is no such tool. List the tools again.");
    let binding: ConversationBinding | undefined;
    try {
      binding = await bind({ name, args, meta: _meta });
      const result = await tool.run(custody.conversation(binding.conversation), args, mcpReq);
      return server.projectCallToolResult(result, tool.definition.outputSchema);
    } catch (error) {
      if (error instanceof CustodyError) return answer(error.message, true);
      if (!mcpReq.signal.aborted) onError(error);
      return answer("The call failed inside custody. The server's log has the cause.", true);
    } finally {
      // The call's own result stands, whatever becomes of this.
      try {
        binding?.leave?.();
      } catch (error) {
        onError(error);
      }
    }
  });
  return server;
}
