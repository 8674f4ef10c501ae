import pg from "pg";
import { describe, expect, onTestFinished, test } from "vitest";
import { openPostgres } from "../../src/store/postgres/open.js";
import { sql } from "../../src/store/sql.js";
import { expectSound, failure, say, schemaOf, times } from "../fleet/support.js";
import { hasPostgres, newStore, open } from "../support/stores.js";

const JIT = sql`SELECT current_setting('jit') AS jit`;

/** One connection, so that whatever we left in its session would show. */
async function openOnOneSession() {
  const options = newStore("postgres");
  const pool = new pg.Pool({ connectionString: options.store, max: 1, options: "-c jit=on" });
  onTestFinished(() => pool.end());
  const database = await openPostgres(pool, { schema: schemaOf(options), readOnly: false, lockTimeout: 5000 });
  return { database, sessionJit: async () => (await pool.query("SHOW jit")).rows[0].jit };
}

describe.skipIf(!hasPostgres)("our settings on PostgreSQL", () => {
  test.each([
    ["without parameters", JIT],
    ["with parameters", sql`${JIT} WHERE 2 IN ${[1, 2]}`],
  ])("hold for a lone read %s, and end with it", async (_, query) => {
    const { database, sessionJit } = await openOnOneSession();
    expect(await database.reader.all(query)).toEqual([{ jit: "off" }]);
    expect(await database.reader.tuples(query)).toEqual([["off"]]);
    expect(await sessionJit()).toBe("on");
  });

  test("end with a read that fails, which leaves the connection sound", async () => {
    const { database, sessionJit } = await openOnOneSession();
    expect(await failure(database.reader.all(sql`SELECT 1 / ${0}`))).toMatchObject({ code: "22012" });
    expect(await database.reader.all(sql`${JIT} WHERE ${1} = 1`)).toEqual([{ jit: "off" }]);
    expect(await sessionJit()).toBe("on");
  });

  test("hold in a snapshot and under the lock, and end with them", async () => {
    const { database, sessionJit } = await openOnOneSession();
    expect(await database.snapshot((reader) => reader.all(JIT))).toEqual([{ jit: "off" }]);
    const locked = await database.lock();
    expect(await locked.all(JIT)).toEqual([{ jit: "off" }]);
    await locked.commit();
    expect(await sessionJit()).toBe("on");
  });

  test("let packed entries be read from a server that spells bytes another way", async () => {
    const options = newStore("postgres");
    const store = `${options.store}&options=${encodeURIComponent("-c bytea_output=escape")}`;
    const custody = await open({ ...options, store });
    await times(80, (n) => say(custody, `Fact ${n}.`));
    expect(await custody.recall("fact", { scope: "acme", limit: 5 })).toHaveLength(5);
    await expectSound(custody);
  });
});
