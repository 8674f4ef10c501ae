import { deflateRawSync, inflateRawSync } from "node:zlib";
import { beforeAll, expect, test } from "vitest";
import { verifyInclusion } from "../../src/index.js";
import { onEachStore, user } from "../engine/world.js";

const indexes = (leaves) => leaves.map((leaf) => JSON.parse(leaf).index);
const upTo = (count) => Array.from({ length: count }, (_, index) => index);

onEachStore("packed entries", (world) => {
  const told: { id: string; entry: number }[] = [];
  const exported = async (filter = {}) => {
    const leaves: string[] = [];
    for await (const leaf of world.custody.export(filter)) leaves.push(leaf);
    return leaves;
  };
  const plainRows = async () => (await world.sql("SELECT id FROM ledger ORDER BY id")).map(({ id }) => Number(id));
  let incidentEntry: number;

  beforeAll(async () => {
    world.scope = "acme";
    for (let i = 0; i < 20; i++) told.push(await world.keep(user(`Parcel ${i} went to Zürich 喜.`)));
    await world.revoke({ tool: "vendor_portal" });
    [incidentEntry] = indexes(await exported({ types: ["incident-opened"] }));
    // Several packs in one commit, which begins in the middle of one.
    const chat = world.custody.conversation({ id: "many", scope: "acme" });
    await Promise.all(upTo(100).map((i) => chat.witness(user(`Message ${i}.`))));
    await world.restart();
  });

  test("only changes of status and the newest entries stay rows, and all read back in order", async () => {
    const all = await exported();
    expect(indexes(all)).toEqual(upTo(142));
    expect(await plainRows()).toEqual([incidentEntry, ...upTo(142).slice(128)]);
    expect(await world.custody.verify()).toMatchObject({ ok: true, entries: 142 });
  });

  test.each(["oldest", "newest"] as const)("pages of one type cross packs and rows, %s first", async (order) => {
    const wanted = (await exported()).filter((leaf) => JSON.parse(leaf).type === "witness");
    const found: string[] = [];
    for (let after: string | undefined, more = true; more; more = after !== undefined) {
      const page = await world.custody.ledger.entries({ order, types: ["witness"], limit: 25, after });
      found.push(...page.items);
      after = page.next ?? undefined;
    }
    expect(found).toEqual(order === "oldest" ? wanted : wanted.reverse());
  });

  test("a packed entry has its proof", async () => {
    const { size, root, leafHash, proof } = await world.custody.ledger.prove({ entry: 33 });
    expect(verifyInclusion({ index: 33, size, root, leafHash: leafHash!, proof })).toBe(true);
  });

  const literal = (data: Buffer) => `${world.kind === "postgres" ? "'\\x" : "x'"}${data.toString("hex")}'`;
  async function whilePackIs(id, change, look) {
    const [{ data }] = await world.sql(`SELECT data FROM ledger_pack WHERE id = ${id}`);
    const put = (bytes) => world.sql(`UPDATE ledger_pack SET data = ${literal(bytes)} WHERE id = ${id}`);
    await put(change(data));
    try {
      await look();
    } finally {
      await put(data);
    }
  }
  const withLeaf = (place, edit) => (data) => {
    const leaves = inflateRawSync(data).toString().split("\n");
    return deflateRawSync(leaves.with(place, edit(leaves[place])).join("\n"));
  };
  const blamed = async () => (await world.custody.verify()).problem?.entry;

  test("verify names an entry that was edited inside its pack, and recall withholds its memory", async () => {
    const { id, entry } = told[3]!;
    const recalled = async () =>
      (await world.custody.recall("parcel", { scope: "acme", limit: 50 })).map((hit) => hit.id);
    expect(await recalled()).toContain(id);
    const edit = withLeaf(entry, (leaf) => leaf.replace('"authority":"note"', '"authority":"else"'));
    await whilePackIs(0, edit, async () => {
      expect(await blamed()).toBe(entry);
      expect(await recalled()).not.toContain(id);
    });
  });

  test("verify names the first entry of a pack that does not inflate", () =>
    whilePackIs(
      2,
      (data) => data.subarray(0, 40),
      async () => expect(await blamed()).toBe(64),
    ));

  test("an incident cannot be hidden from the index by moving its entry into the pack", async () => {
    const [leaf] = await exported({ types: ["incident-opened"] });
    await world.sql(`UPDATE ledger SET id = -1 WHERE id = ${incidentEntry}`);
    try {
      const move = withLeaf(incidentEntry % 32, () => leaf);
      await whilePackIs(1, move, async () => expect(await blamed()).toBe(incidentEntry));
    } finally {
      await world.sql(`UPDATE ledger SET id = ${incidentEntry} WHERE id = -1`);
    }
  });

  test("verify finds a row that stands in for a packed entry, and a pack beyond the end", async () => {
    await world.sql("INSERT INTO ledger SELECT 70, body FROM ledger WHERE id = 130");
    expect(await blamed()).toBe(70);
    await world.sql("DELETE FROM ledger WHERE id = 70");
    await world.sql("INSERT INTO ledger_pack SELECT 4, data FROM ledger_pack WHERE id = 3");
    expect(await blamed()).toBe(142);
    await world.sql("DELETE FROM ledger_pack WHERE id = 4");
  });
});
