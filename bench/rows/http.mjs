import { rateRow, takeTurns } from "../timing.mjs";
import { writing } from "./remember.mjs";

export async function* rows(shop) {
  const { client } = await shop.serve({ store: await shop.filled(10_000) });
  const library = await shop.open({ store: await shop.filled(10_000) });
  const rates = await takeTurns(7, writing(client, 64, 5000, shop.seed), writing(library, 64, 5000, shop.seed));
  yield rateRow("HTTP `remember`, 64 connections", "the library, 64 in flight", rates, 0.5);
}
