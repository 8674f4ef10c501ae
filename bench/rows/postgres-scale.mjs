import { inFlight, SMALL_SCOPE } from "../fleet.mjs";
import { textSource } from "../text.mjs";
import { short, takeTurns, time, timeRow } from "../timing.mjs";

const RECALLS = 100;
const revoke = (custody) => custody.revoke({ tool: "vendor_portal", reason: "benchmark" });

const recalling = (custody, seed) => async (round) => {
  const text = textSource(seed + round);
  const recall = (i) => custody.conversation({ id: `ask-${round}-${i}`, scope: SMALL_SCOPE }).recall(text.question());
  return (await time(() => inFlight(1, RECALLS, recall))) / RECALLS;
};

const revoking = (custody) => async () => {
  let report;
  const took = await time(async () => {
    report = await revoke(custody);
  });
  await custody.incidents.lift(report.id, { reason: "benchmark" });
  return took;
};

const counting = (custody) => () => time(() => custody.status());

export async function* rows(shop) {
  const server = await shop.filledPostgres(shop.size);
  if (!server) return;
  const stores = [await shop.open(server.options), await shop.open({ store: await shop.filled(shop.size) })];
  const compare = async (work, rounds, side) =>
    timeRow(
      `PostgreSQL ${work}, ${short(shop.size)} stored`,
      "the same on SQLite",
      await takeTurns(rounds, ...stores.map((custody) => side(custody, shop.seed))),
      3,
    );
  yield await compare("`recall`, 1,000 in scope", 5, recalling);
  yield await compare("`revoke` 5%", 3, revoking);
  for (const custody of stores) await revoke(custody);
  yield await compare("`status` with 5% revoked", 5, counting);
}
