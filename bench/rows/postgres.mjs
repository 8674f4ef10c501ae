import { fill, inFlight } from "../fleet.mjs";
import { textSource } from "../text.mjs";
import { perSecond, rateRow, takeTurns } from "../timing.mjs";
import { writing } from "./remember.mjs";

export async function* rows(shop) {
  const server = await shop.postgres();
  if (!server) return;
  const custody = await shop.open(server.options);
  await fill(custody, 10_000, shop.seed);
  await server.client.query("CREATE TABLE bare (id bigserial PRIMARY KEY, body text)");
  const text = textSource(shop.seed);
  const bare = () =>
    perSecond(1000, () =>
      inFlight(1, 1000, () => server.client.query("INSERT INTO bare (body) VALUES ($1)", [text.sentence()])),
    );
  const rates = await takeTurns(7, writing(custody, 256, 5000, shop.seed), bare);
  yield rateRow("PostgreSQL `remember`, 256 in flight", "one row a commit, on one connection", rates, 3);
}
