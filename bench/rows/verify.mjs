import { hash } from "node:crypto";
import { and, perSecond, rateRow, short, takeTurns, timeRow } from "../timing.mjs";
import { runNode } from "../workshop.mjs";

const VERIFY = `
  import { openCustody } from "agent-custody";
  const custody = await openCustody({ store: process.argv[1], readOnly: true });
  const start = performance.now();
  const { ok, entries } = await custody.verify({ ledgerOnly: process.argv[2] === "ledger" });
  if (!ok) process.exit(1);
  console.log(JSON.stringify({ entries, ms: performance.now() - start }));
  await custody.close();`;

function verifying(folder, extent = "ledger") {
  const { megabytes, stdout } = runNode(["--input-type=module", "-e", VERIFY, folder, extent]);
  return { megabytes, ...JSON.parse(stdout) };
}

export async function* rows(shop) {
  const [store, tenth] = [await shop.filled(shop.size), await shop.filled(shop.size / 10)];
  const leaves = [];
  for await (const leaf of (await shop.open({ store: tenth })).export()) leaves.push(leaf);
  let megabytes = 0;
  const ours = () => {
    const run = verifying(store);
    megabytes = run.megabytes;
    return (1000 * run.entries) / run.ms;
  };
  const hashing = () => perSecond(leaves.length, () => leaves.map((leaf) => hash("sha256", leaf, "hex").length));
  const row = rateRow(
    "`verify`, the ledger pass",
    "one SHA-256 of each entry, already in memory",
    await takeTurns(3, ours, hashing),
    0.5,
  );
  const smaller = verifying(tenth).megabytes;
  yield and(
    row,
    `${short(megabytes)} MB, and ${short(smaller)} MB for a tenth`,
    "flat memory",
    megabytes < 1.5 * smaller,
  );
  const times = await takeTurns(
    3,
    () => verifying(store, "all").ms,
    () => verifying(store).ms,
  );
  yield timeRow(`full \`verify\` of ${short(shop.size)}`, "its ledger pass", times, 5);
}
