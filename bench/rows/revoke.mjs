import { textSource } from "../text.mjs";
import { short, takeTurns, time, timeRow } from "../timing.mjs";

export async function* rows(shop) {
  const custody = await shop.open({ store: await shop.filled(shop.size) });
  let revoked = 0;
  const revoking = async () => {
    let report;
    const took = await time(async () => {
      report = await custody.revoke({ tool: "vendor_portal", reason: "benchmark" });
    });
    revoked = report.revoked;
    await custody.incidents.lift(report.id, { reason: "benchmark" });
    return took;
  };
  const inserting = () => {
    const database = shop.bareSqlite();
    const insert = database.prepare("INSERT INTO note (body) VALUES (?)");
    const bodies = Array.from({ length: revoked }, textSource(shop.seed).sentence);
    return time(database.transaction(() => bodies.map((body) => insert.run(body))));
  };
  const times = await takeTurns(5, revoking, inserting);
  yield timeRow(
    `\`revoke\` ${short(revoked)} of ${short(shop.size)}, with its report`,
    "bare SQLite, that many rows in one commit",
    times,
    10,
  );
}
