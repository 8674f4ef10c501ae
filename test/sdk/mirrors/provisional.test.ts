import { expect, test } from "vitest";
import { chatIn, keep, listMirror, pair, reason } from "./support.js";

const policy = { provisional: ["web"], sources: [{ tool: "web_search", class: "web" }] };

test("a provisional note is copied only once it is approved, and is recalled after a mirror's hits", async () => {
  const mirror: any = listMirror({ search: async () => mirror.copies.map(({ id }) => ({ id })) });
  const { custody } = await pair("sqlite", [mirror], { policy });
  const note = await keep(custody, "Freight takes six weeks.", { tool: "web_search" });
  for (const text of ["Delivery is by sea.", "Shipping is slow."]) await keep(custody, text);
  await custody.mirrors.sync();
  expect(mirror.texts()).toEqual(["Delivery is by sea.", "Shipping is slow."]);

  const recall = async (limit) => (await chatIn(custody).recall("freight", { limit })).map((hit) => hit.unverified);
  expect(await recall(2)).toEqual([undefined, undefined]);
  expect(await recall(3)).toEqual([undefined, undefined, ["web_search"]]);

  await custody.review.approve({ ids: [note.id], reason });
  await custody.mirrors.sync();
  expect(mirror.texts()).toContain("Freight takes six weeks.");
});
