import { spawn } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { onTestFinished } from "vitest";
import { finished, path } from "../cli/support.js";
import { newStore, open, tempFolder } from "../support/stores.js";

export const VERSIONS = ["2025-11-25", "2026-07-28"];
const COMMAND = path("dist/cli/main.js");

/** The official client, with short ways to call our tools. */
async function clientOver(transport, version = VERSIONS[0]) {
  const pinned = version === VERSIONS[0] ? {} : { versionNegotiation: { mode: { pin: version } } };
  const client = new Client({ name: "test", version: "1" }, pinned);
  const errors: Error[] = [];
  client.onerror = (error) => errors.push(error);
  onTestFinished(() => client.close());
  await client.connect(transport);
  async function call(name, args = {}, _meta?) {
    const result: any = await client.callTool({ name, arguments: args, _meta });
    return { ...result, text: result.content[0]?.text };
  }
  const json = async (name, args) => JSON.parse((await call(name, args)).text);
  return {
    client,
    errors,
    call,
    json,
    remember: (content, more?) => json("remember", { content, ...more }),
    recall: async (query) => (await call("recall", { query })).text,
    names: async () => (await client.listTools(undefined, { cacheMode: "refresh" })).tools.map(({ name }) => name),
  };
}

export function overHttp(url, token, version?) {
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  return clientOver(new StreamableHTTPClientTransport(new URL(url), { requestInit }), version);
}

/** A folder with a store and a state folder of its own, in which the real command runs. */
export function project(kind = "sqlite", more = {}) {
  const [folder, options] = [tempFolder(), newStore(kind)];
  const env: any = {
    PATH: process.env.PATH,
    XDG_STATE_HOME: tempFolder(),
    CLAUDE_PROJECT_DIR: folder,
    CUSTODY_STORE: options.store,
    CUSTODY_SIGNING_KEY: options.signingKey ?? "",
    CUSTODY_CHECKPOINT_FILE: options.checkpointFile ?? "",
    ...more,
  };
  async function mcp(flags, version?) {
    const args = [COMMAND, "mcp", ...flags];
    const transport = new StdioClientTransport({ command: process.execPath, args, env, cwd: folder, stderr: "pipe" });
    let log = "";
    transport.stderr!.on("data", (chunk) => (log += chunk));
    return { ...(await clientOver(transport, version)), log: () => log, pid: transport.pid! };
  }
  const run = (args, input = "", cwd = folder) =>
    finished(spawn(process.execPath, [COMMAND, ...args], { cwd, env }), input);
  function save(name, content) {
    writeFileSync(join(folder, name), typeof content === "string" ? content : JSON.stringify(content));
    return join(folder, name);
  }
  return { folder, env, options, mcp, run, save, open: (policy?) => open({ ...options, policy }) };
}

export const TWENTY = Array.from({ length: 20 }, (_, i) => `Locker ${i} holds the spare key.`);
export const ASSISTANT = { trusted: ["unwitnessed"] };
