import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { gunzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { FORMAT_VERSION } from "../../src/store/tables.js";
import { newStore, open, STORES, tamper } from "../support/stores.js";

const fixtures = fileURLToPath(new URL("../fixtures", import.meta.url));
const samples = readdirSync(fixtures).filter((name) => name.startsWith("format-"));

async function restore(kind, read) {
  const options: any = { ...newStore(kind), signingKey: String(read("signing.key")) };
  if (kind === "sqlite") {
    mkdirSync(options.store);
    writeFileSync(join(options.store, "custody.db"), gunzipSync(read("custody.db.gz")));
  } else {
    const schema = new URL(options.store).searchParams.get("schema")!;
    await tamper(options, String(gunzipSync(read("postgres.sql.gz"))).replaceAll("custody_sample", schema));
  }
  return options;
}

test("the current format version has a stored sample", () => {
  expect(samples).toContain(`format-${FORMAT_VERSION}`);
});

describe.each(samples)("the sample of %s", (sample) => {
  test.each(STORES)("opens whole on %s, and goes on from where it was", async (kind) => {
    const read = (file) => readFileSync(join(fixtures, sample, file));
    const custody = await open(await restore(kind, read));
    const verified = async () =>
      expect((await custody.verify({ against: String(read("checkpoint")) })).problem).toBe(null);
    const found = async (query, view) =>
      (await custody.recall(query, { scope: "acme", ...view })).map(({ content }) => content);
    await verified();
    expect((await custody.list({ status: "any", limit: 1000 })).items).toMatchObject(
      JSON.parse(String(gunzipSync(read("records.json.gz")))),
    );
    expect((await custody.actions.list()).items).toMatchObject([{ status: "applied" }]);

    // The search terms and keyed digests are part of the format.
    for (const query of ["乌龙茶", "CAFE"]) expect(await found(query, {})).toEqual(["我喜欢喝乌龙茶, at the café."]);
    expect((await found("shipping order 17", { scope: "acme/orders" }))[0]).toBe("Order 17 has shipped.");
    const steps = [{ kind: "user", text: "An imported line." }] as const;
    expect(
      await custody.importConversation({ conversation: { scope: "acme" }, steps: [...steps], keep: ["user"] }),
    ).toMatchObject({ events: 0, allowed: 0 });
    const chat = custody.conversation({ id: "move", scope: "acme", user: "u-1" });
    expect((await chat.witness({ kind: "user", text: "I moved to Porto.", id: "m-2" })).entry).toBe(null);
    await chat.witness({ kind: "user", text: "I moved to Graz." });
    await chat.remember({ content: "I moved to Graz.", claimedAuthority: "user-preference", key: "home" });
    expect(await found("moved", { user: "u-1" })).toEqual(["I moved to Graz."]);

    const [incident] = (await custody.incidents.list()).items;
    expect(await custody.incidents.lift(incident.id, { reason: "false alarm" })).toMatchObject({ released: 2 });
    expect((await custody.erase({ scope: "acme/orders", reason: "closed" })).erased.memories).toBe(260);
    await verified();
  });
});
