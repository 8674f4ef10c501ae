import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { expect, test } from "vitest";
import { connectForSlowWork } from "../../src/store/sqlite/thread.js";
import { failure, using } from "../fleet/support.js";
import { newStore } from "../support/stores.js";

// It falls back to the calling thread without a word, so only this test would show a thread that is never started.

test("a slow statement leaves the event loop running, and its failure keeps SQLite's code", async () => {
  const options = newStore();
  await using(options, async () => {});
  const connection = await connectForSlowWork(join(options.store, "custody.db"));
  const counting = connection.run(
    "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 3000000) SELECT MAX(i) AS last FROM n",
  );
  expect(await Promise.race([counting, setImmediate("the event loop")])).toBe("the event loop");
  expect(await counting).toEqual({ last: 3_000_000 });
  expect(await failure(connection.run("SELECT * FROM nothing_here"))).toMatchObject({ code: "SQLITE_ERROR" });
  await connection.close();
});
