import { once } from "node:events";
import { chmodSync, cpSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { failure, say, startProcess, using } from "../fleet/support.js";
import { newStore, open, tempFolder } from "../support/stores.js";

function setModes({ store }, folderMode, fileMode) {
  for (const folder of [dirname(store), store]) chmodSync(folder, folderMode);
  for (const name of readdirSync(store)) chmodSync(join(store, name), fileMode);
}
const protect = (options) => setModes(options, 0o555, 0o444);
const unprotect = (options) => setModes(options, 0o755, 0o644);

/** Opens the store in a process that may only read it, and has a temporary folder of its own. */
async function openProtected(options) {
  const temporary = tempFolder();
  chmodSync(temporary, 0o777);
  const { run } = await startProcess(["env", `TMPDIR=${temporary}`]);
  await run("becomeNobody", tempFolder());
  protect(options);
  onTestFinished(() => unprotect(options));
  await run("open", { ...options, readOnly: true });
  return { run, temporary };
}

test("readOnly opens a write-protected folder, and leaves no file anywhere", async () => {
  const options = newStore();
  await using(options, (custody) => say(custody, "The harbour is open."));
  const files = readdirSync(options.store);
  const { run, temporary } = await openProtected(options);
  expect(await run("recall", "harbour")).toEqual(["The harbour is open."]);
  expect(await run("verify")).toMatchObject({ ok: true, unsigned: 0 });
  expect(await failure(run("say", "c", "Lost."))).toMatchObject({ code: "store-read-only" });
  expect([readdirSync(options.store), readdirSync(temporary)]).toEqual([files, []]);
});

test("such a handle sees what a writer does later, whether or not that one is still running", async () => {
  const options = newStore();
  const { id } = await using(options, (custody) => say(custody, "The harbour is open."));
  const { run } = await openProtected(options);

  unprotect(options);
  await using(options, (custody) => custody.revoke({ id, reason: "wrong" }));
  protect(options);
  expect(await run("recall", "harbour")).toEqual([]);

  unprotect(options);
  const writer = await open(options);
  await say(writer, "The harbour is closed.");
  expect(await run("recall", "harbour")).toEqual(["The harbour is closed."]);
});

test("it reads the journal of a folder that was copied without the journal's index", async () => {
  const [live, copy] = [newStore(), newStore()];
  const writer = await startProcess();
  await writer.run("open", live);
  await writer.run("say", "c", "The harbour is open.");
  writer.child.kill("SIGKILL");
  await once(writer.child, "exit");
  cpSync(live.store, copy.store, { recursive: true, filter: (file) => !file.endsWith("-shm") });
  const { run } = await openProtected(copy);
  expect(await run("recall", "harbour")).toEqual(["The harbour is open."]);
});
