// An MCP server for the gateway to front. Its one tool returns as many mails as it is asked for.
import { Server } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { textSource } from "../../text.mjs";
import { mails } from "../data.mjs";

const text = textSource(1);

serveStdio(() => {
  const server = new Server({ name: "mail", version: "1" }, { capabilities: { tools: {} } });
  server.setRequestHandler("tools/list", () => ({ tools: [{ name: "inbox", inputSchema: { type: "object" } }] }));
  server.setRequestHandler("tools/call", ({ params }) => ({
    content: [{ type: "text", text: JSON.stringify(mails(text, params.arguments.count, params.arguments.sender)) }],
  }));
  return server;
});
