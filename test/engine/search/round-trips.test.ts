import { expect, test } from "vitest";
import { countReads } from "../../support/reads.js";
import { onEachStore, times, user } from "../world.js";

onEachStore("a recall", (world) => {
  test("reads the rules' epoch, the partitions, the index, the candidates, the hits and their entries", async () => {
    await Promise.all(times(300, (i) => world.keep(user(`Parcel ${i} went to ${i % 30 ? "Leeds" : "Porto"}.`))));
    const { result, queries } = await countReads(() => world.found("Porto"));
    expect(result).toHaveLength(10);
    expect(queries).toBe(6);
  });

  test("finds a word's holders in the index and in its backlog, each once, and counts them all", async () => {
    await Promise.all(times(300, (i) => world.keep(user(`Parcel ${i} is ${i % 3 ? "small" : "heavy"}.`))));
    for (const text of ["Parcel X is heavy.", "Crate Y is heavy."]) await world.keep(user(text));
    const hits = await world.found("heavy", { limit: 200 });
    expect([hits.length, new Set(hits).size]).toEqual([102, 102]);
    expect(await world.found("heavy parcel 3", { limit: 1 })).toEqual(["Parcel 3 is heavy."]);
  });
});
