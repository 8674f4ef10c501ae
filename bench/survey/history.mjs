import { setTimeout as sleep } from "node:timers/promises";
import { SMALL_SCOPE } from "../fleet.mjs";
import { drain, once, someFound } from "./stopwatch.mjs";

/** Reports and exports of a part of the ledger, in milliseconds. */
export async function* timeAudit(custody) {
  const exporting = (filter) => once(() => drain(custody.export(filter)));
  const { time } = await middleEntry(custody);
  yield ["report on one scope", await once(() => custody.report({ scope: SMALL_SCOPE }))];
  yield ["export one scope, since the middle", await exporting({ scope: SMALL_SCOPE, since: time })];
  yield ["export the type `review`, which has an index", await exporting({ types: ["review"] })];
  yield ["export the type `trust-granted`, which has none", await exporting({ types: ["trust-granted"] })];
}

async function middleEntry(custody) {
  const { entries } = (await custody.status({ scope: SMALL_SCOPE })).ledger;
  const { items } = await custody.ledger.entries({ after: String(entries >> 1), limit: 1 });
  return JSON.parse(items[0]);
}

async function* asking(custody, text, asOf, setting) {
  const listing = (filter) => once(() => custody.list({ ...filter, asOf }));
  let page;
  yield [
    `${setting}: list a page, first call`,
    await once(async () => (page = await someFound(custody.list({ asOf })))),
  ];
  yield [`${setting}: list a page, again`, await listing()];
  yield [`${setting}: list one scope`, await listing({ scope: SMALL_SCOPE })];
  yield [`${setting}: search`, await listing({ query: text.question() })];
  yield [`${setting}: list the superseded, which are rare`, await listing({ status: "superseded" })];
  yield [`${setting}: why, by id`, await once(() => custody.why({ id: page.items[0].id, asOf }))];
}

/** `asOf`, in milliseconds: for the middle of the ledger, and for a time when half of the store was revoked. */
export async function* timePast(custody, text) {
  yield* asking(custody, text, (await middleEntry(custody)).time, "the middle");
  const { id } = await custody.revoke({ tool: "crm", reason: "survey" });
  const asOf = new Date();
  // The lift must fall in a later millisecond.
  await sleep(2);
  await custody.incidents.lift(id, { reason: "survey" });
  yield* asking(custody, text, asOf, "lifted since");
}
