import { execFile } from "node:child_process";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { mem0Mirror } from "../../../src/integrations/mirrors/index.js";
import { COMMAND, connect, environmentOf, serveNew, spawnServer } from "../../server/support.js";
import { POLICY, tempFolder } from "../../support/stores.js";
import { chatIn, contents, keep, listMirror, newMem0, pair, reason, scope } from "./support.js";

test("a client's mem0 gets its token's scopes alone, and is governed as an embedded one is", async () => {
  const { url, custody: admin } = await serveNew("sqlite", POLICY);
  const { memory, texts } = await newMem0();
  const tokenFor = async (name) => (await admin.tokens.create({ name, role: "runtime", scopes: [name] })).token;
  const custody = await connect(url, await tokenFor(scope), { mirrors: [mem0Mirror(memory)] });
  await keep(admin, "Legal's dog is Spot.", { scope: "acme/legal" });
  await keep(custody, "It ships in May.", { tool: "vendor_portal" });
  expect(await custody.mirrors.sync()).toMatchObject([{ scopes: [scope], copies: 1 }]);
  expect(await texts()).toEqual(["It ships in May."]);
  expect(contents(await chatIn(custody).recall("delivery"))).toEqual(["It ships in May."]);
  await admin.revoke({ tool: "vendor_portal", reason });
  expect(await chatIn(custody).recall("delivery")).toEqual([]);
  await custody.mirrors.sync();
  expect(await texts()).toEqual([]);

  const other = await tokenFor("acme/legal");
  await expect(connect(url, other, { mirrors: [listMirror({ name: "mem0" })] })).rejects.toMatchObject({
    code: "conflict",
  });
  await expect(connect(url, other, { mirrors: [listMirror({ scopes: [scope] })] })).rejects.toMatchObject({
    code: "forbidden",
  });
});

test("a server's mirror serves an agent's token", async () => {
  const { memory } = await newMem0();
  const { url, custody } = await serveNew("sqlite", POLICY, { mirrors: [mem0Mirror(memory)] });
  await keep(custody, "My dog is Rex.");
  await custody.mirrors.sync();
  const conversation = { id: "own", scope };
  const agent = await connect(url, (await custody.tokens.mint({ conversation })).token);
  expect(contents(await agent.conversation(conversation).recall("puppy"))).toEqual(["My dog is Rex."]);
});

test("sweep and serve take --mirrors, and status and erase say what is pending", async () => {
  const { plain, store } = await pair("sqlite", undefined);
  const [cwd, copies] = [tempFolder(), tempFolder()];
  const file = join(cwd, "mirrors.mjs");
  writeFileSync(
    file,
    `import { rm, writeFile } from "node:fs/promises";
    const path = (id) => ${JSON.stringify(`${copies}/`)} + id;
    setInterval(() => {}, 1000); // As a pool would, this keeps the process alive.
    export default [{ name: "files", put: ({ id, text }) => writeFile(path(id), text), delete: ({ id }) => rm(path(id), { force: true }) }];`,
  );
  const run = async (...args) =>
    (await promisify(execFile)(process.execPath, [COMMAND, ...args], { cwd, env: environmentOf(store) })).stdout;
  const { id } = await keep(plain, "My dog is Rex.");
  expect(await run("sweep", "--mirrors", file)).toContain("files: 1 copy, up to date.");
  expect(readdirSync(copies)).toEqual([id]);
  expect(await run("erase", "--id", id, "--reason", reason, "--yes")).toContain("files has 1 pending delete");
  expect(await run("status")).toContain("0 writes and 1 delete pending");
  await expect(run("sweep", "--mirrors", "absent.mjs")).rejects.toMatchObject({ code: 2 });

  const { url, adminToken } = await spawnServer(store, "--mirrors", file);
  await (await connect(url, adminToken)).mirrors.sync();
  expect(readdirSync(copies)).toEqual([]);
  expect(await run("mirror", "forget", "files", "--reason", reason)).toContain("Forgot files.");
});
