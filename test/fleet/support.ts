import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { Worker } from "node:worker_threads";
import Sqlite from "better-sqlite3";
import pg from "pg";
import { expect, onTestFinished } from "vitest";
import { openCustody } from "../../src/index.js";

const MEMBER = fileURLToPath(new URL("member.mjs", import.meta.url));

async function tasksOf(member, send) {
  const pending = new Map();
  const answer = (id) => new Promise<any>((resolve, reject) => pending.set(id, { resolve, reject }));
  member.on("message", ({ id, result, error }) =>
    error ? pending.get(id).reject(Object.assign(new Error(error.message), error)) : pending.get(id).resolve(result),
  );
  member.on("exit", () => {
    for (const { reject } of pending.values()) reject(new Error("The member has exited."));
  });
  await answer(0);
  return (task, ...args) => {
    send({ id: pending.size, task, args });
    return answer(pending.size);
  };
}

/** Another process, which runs the tasks of member.mjs. `launcher` is a command that starts it. */
export async function startProcess(launcher: string[] = []) {
  const [command, ...args] = [...launcher, process.execPath, MEMBER];
  const child = spawn(command, args, { stdio: ["ignore", "pipe", "inherit", "ipc"] });
  onTestFinished(() => void child.kill("SIGKILL"));
  return { child, run: await tasksOf(child, (message) => child.send(message)) };
}

export async function startThread() {
  const worker = new Worker(MEMBER);
  onTestFinished(() => worker.terminate().then(() => {}));
  return { worker, run: await tasksOf(worker, (message) => worker.postMessage(message)) };
}

export const times = <T>(count, make: (n: number) => T) =>
  Promise.all(Array.from({ length: count }, (_, n) => make(n)));

export async function say(custody, text, id = text) {
  const chat = custody.conversation({ id, scope: "acme" });
  await chat.witness({ kind: "user", text });
  return chat.remember({ content: text });
}

export const note = (custody, content) => custody.conversation({ id: "notes", scope: "acme" }).remember({ content });

export const listed = async (custody, filter = {}) => (await custody.list({ limit: 10_000, ...filter })).items;

export const contents = async (custody) => (await listed(custody)).map(({ content }) => content).sort();

export const failure = (call): Promise<any> =>
  call.then(
    () => expect.unreachable("The call should have failed."),
    (error) => error,
  );

export const expectSound = async (custody, options?) =>
  expect(await custody.verify(options)).toMatchObject({ ok: true, problem: null });

export async function using(options, use) {
  const custody = await openCustody(options);
  try {
    return await use(custody);
  } finally {
    await custody.close();
  }
}

export const digestOf = (file) => createHash("sha256").update(readFileSync(file)).digest("hex");

export const checkpointFileOf = (options) => options.checkpointFile ?? join(options.store, "checkpoint");

export const schemaOf = ({ store }) => new URL(store).searchParams.get("schema")!;

/** Takes the store's write lock as a stuck writer would, and returns what lets it go. */
export async function holdLock(options) {
  if (!options.store.startsWith("postgres")) {
    const database = new Sqlite(join(options.store, "custody.db"));
    database.exec("BEGIN IMMEDIATE");
    return async () => void database.close();
  }
  const client = new pg.Client(options.store);
  await client.connect();
  await client.query(`BEGIN; SELECT 1 FROM ${schemaOf(options)}.ledger_head FOR UPDATE`);
  return () => client.end();
}

type Fault = "cut" | "cut-after" | "freeze";

/** Stands between the product and the test's own server, on loopback, and breaks the line when told to. */
export async function startProxy(store) {
  const [target, url] = [new URL(store), new URL(store)];
  const sockets = new Set<any>();
  let trap: { text: string; fault: Fault } | undefined;
  let frozen = false;
  const server = createServer((client) => {
    const upstream = connect(Number(target.port || 5432), target.hostname);
    let cutReply = false;
    for (const [socket, other] of [
      [client, upstream],
      [upstream, client],
    ]) {
      sockets.add(socket.setNoDelay());
      socket.on("error", () => {}).on("close", () => other.destroy());
    }
    client.on("data", (data) => {
      const fault = trap && data.includes(trap.text) ? trap.fault : undefined;
      if (fault) trap = undefined;
      frozen ||= fault === "freeze";
      cutReply ||= fault === "cut-after";
      if (fault === "cut") client.destroy();
      else if (!frozen) upstream.write(data);
    });
    upstream.on("data", (data) => (cutReply ? client.destroy() : frozen || client.write(data)));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  url.host = `127.0.0.1:${(server.address() as any).port}`;
  const cutAll = () => {
    for (const socket of sockets) socket.destroy();
  };
  onTestFinished(() => {
    cutAll();
    server.close();
  });
  return {
    url: url.href,
    cutAll,
    /** At the next message that holds `text`: drop it, pass it on and drop the reply, or fall silent. */
    at(text, fault: Fault) {
      trap = { text, fault };
    },
    thaw() {
      frozen = false;
    },
  };
}
