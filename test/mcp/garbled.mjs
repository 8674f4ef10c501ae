import { createInterface } from "node:readline";

// Written by hand, because the SDK's server would not send a result that breaks the protocol.
const results = {
  initialize: () => ({
    protocolVersion: "2025-11-25",
    capabilities: { tools: {} },
    serverInfo: { name: "garbled", version: "1" },
  }),
  "tools/list": () => ({ tools: ["pid", "garble"].map((name) => ({ name, inputSchema: { type: "object" } })) }),
  "tools/call": ({ name }) => ({
    content: [name === "pid" ? { type: "text", text: `${process.pid}` } : { type: "hologram" }],
  }),
};
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result: results[method](params) }));
}
