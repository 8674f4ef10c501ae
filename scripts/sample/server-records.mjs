import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

/** What only a server writes: a webhook that took one event and refused the next, and a remote learner's lease. */
export async function addServerRecords(custody, { store, env }) {
  let status = 204;
  const receiver = createServer((_, response) => response.writeHead(status).end()).listen(0, "127.0.0.1");
  await once(receiver, "listening");
  const webhook = {
    CUSTODY_WEBHOOK_URL: `http://127.0.0.1:${receiver.address().port}/`,
    CUSTODY_WEBHOOK_SECRET: `whsec_${randomBytes(32).toString("base64")}`,
  };
  const { token } = await custody.tokens.create({ name: "admin", role: "admin" });
  const args = [
    "dist/cli/main.js",
    "serve",
    "--store",
    store,
    "--port",
    "0",
    "--json",
    "--quiet",
    "--sweep-every",
    "never",
  ];
  const server = spawn(process.execPath, args, { env: { ...env, ...webhook }, stdio: ["ignore", "pipe", "inherit"] });
  const exited = once(server, "exit");

  async function announce(tool, outcome) {
    await custody.revoke({ tool, reason: "for the sample" });
    const deadline = performance.now() + 20_000;
    while (!(await custody.status()).webhooks[0]?.[outcome]) {
      if (performance.now() > deadline) throw new Error(`The webhook has no ${outcome}.`);
      await sleep(200);
    }
  }

  try {
    const { url } = JSON.parse((await once(createInterface(server.stdout), "line"))[0]);
    await announce("weather", "lastDelivered");
    status = 503;
    await announce("traffic", "lastError");
    const claimed = await fetch(`${url}/v1/learning/claim`, {
      method: "POST",
      headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
      body: JSON.stringify({ user: "gus", timeout: 60_000 }),
    });
    if (!claimed.ok) throw new Error(await claimed.text());
  } finally {
    server.kill();
    await exited;
    receiver.close().closeAllConnections();
  }
  return token;
}
