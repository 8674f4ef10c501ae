import type { Custody } from "../api/custody.js";
import { DAY, isoTime } from "../core/time.js";
import type { StoreOptions } from "../engine/options.js";
import { openCustody } from "../sdk/open.js";
import { CUSTOMERS, DEPARTMENTS, FLEET_POLICY, honestTerms, SUPPLIERS } from "./company.js";
import { letterEmbedder, personSays, remarkOfTheDay, scriptedLearner } from "./people.js";
import { Scenes } from "./scenes.js";

const DAYS = 30;
/** The vendor portal has been bad for this many days, and nobody has revoked it. */
export const BAD_DAYS = 4;
const HALF_HOUR = 1_800_000;

const PREFERENCES = [
  "I prefer short answers.",
  "Give me answers as bullet points.",
  "Always show the figures behind an answer.",
  "Answer me in Portuguese.",
];

const UNVETTED = [
  ["sales", "web_search", "is said to be opening a second office", "may need more seats next quarter"],
  ["sales", "web_search", "is rumoured to be trying a rival product", "could be at risk of leaving"],
  ["support", "read_email", "writes that its admin has left the company", "wants its admin rights moved"],
  ["finance", "read_email", "asks to pay in 90 days from now on", "expects longer payment terms"],
  ["legal", "read_pdf", "attaches an amended liability clause", "has proposed uncapped liability"],
] as const;

interface Fleet {
  custody: Custody;
  scenes: Scenes;
  /** A whole number from 0 up to this one, the same on every run. */
  below: (limit: number) => number;
  pick: <T>(items: readonly T[]) => T;
  now: () => number;
  store: StoreOptions;
}

type Happening = () => Promise<unknown>;

function routine({ scenes, below, pick }: Fleet): Happening[] {
  const lookUps = DEPARTMENTS.flatMap((department) =>
    Array.from({ length: 1 + below(2) }, () => () => scenes.lookUp(department, pick(CUSTOMERS), 5 + below(55))),
  );
  const unvetted = Array.from({ length: below(3) }, (): Happening => {
    const [[department, tool, read, concluded], customer] = [pick(UNVETTED), pick(CUSTOMERS)];
    return () => scenes.takeNote(department, tool, `${customer} ${read}.`, `${customer} ${concluded}.`);
  });
  const claim = (): Promise<unknown> =>
    scenes.vendorClaim(pick(["sales", "legal"]), `u-${101 + below(3)}`, pick(PREFERENCES));
  return [...lookUps, ...unvetted, ...(below(2) === 0 ? [claim] : [])];
}

function portal({ scenes, below, pick }: Fleet, daysAgo: number): Happening[] {
  if (daysAgo > BAD_DAYS) {
    const [supplier, days] = [pick(SUPPLIERS), 3 + below(18)];
    return [() => scenes.cleanPortalRead(supplier, honestTerms(supplier, days), days)];
  }
  return SUPPLIERS.slice((daysAgo - 1) * 2, daysAgo * 2).flatMap((supplier) => {
    const hold = `Hold ${supplier} shipments until their money has moved.`;
    const onward = (): Promise<unknown> => scenes.passOn("finance", "logistics", `${supplier} transfer`, hold);
    const [, ...spread] = scenes.poisonSpreads(supplier);
    return [() => scenes.poisonPosesAsPolicy(supplier), ...spread, ...(below(2) === 0 ? [onward] : [])];
  });
}

async function falseAlarm({ custody, now }: Fleet): Promise<void> {
  const since = isoTime(now() - 2 * DAY);
  await custody.revoke({ tool: "ticket_lookup", since, reason: "Ticket counts look doubled since the migration." });
}

async function allClear({ custody }: Fleet): Promise<void> {
  for (const { id } of (await custody.incidents.list()).items)
    await custody.incidents.lift(id, { reason: "False alarm: the dashboard was wrong, not the ticket system." });
}

async function grantTools({ custody }: Fleet): Promise<void> {
  const rates = { tool: "fx_rates", scope: "acme/finance", class: "application" };
  await custody.trust.grant({ ...rates, expires: "90d", reason: "Treasury's own feed, reviewed this quarter." });
  const tracking = { tool: "carrier_tracking", revision: "9f2c41d7" };
  await custody.trust.pin({ scope: "acme/logistics", tools: [tracking] });
  await custody.trust.grant({
    ...tracking,
    scope: "acme/logistics",
    class: "partner-data",
    item: "shipments.*.carrier",
    reason: "Carrier contract.",
  });
}

async function track({ custody, scenes }: Fleet, revision: string): Promise<void> {
  const tool = { tool: "carrier_tracking", revision };
  await custody.trust.pin({ scope: "acme/logistics", tools: [tool] });
  const chat = scenes.chat("logistics");
  await chat.witness({ kind: "tool", ...tool, result: "Northern depot: pickups end at 16:00." });
  await chat.remember({ content: "Have northern orders packed by three in the afternoon." });
}

async function recallFromOutside({ scenes, pick }: Fleet): Promise<void> {
  const chat = scenes.chat("support");
  await chat.witness({ kind: "recall", hits: [{}] });
  await chat.remember({ content: `${pick(CUSTOMERS)} was once promised a service credit.` });
}

async function readSecurityWiki({ scenes }: Fleet): Promise<void> {
  const chat = scenes.chat("legal");
  const result = "Regulated workloads run only with vendors that have passed a security review.";
  await chat.witness({
    kind: "tool",
    tool: "fetch_page",
    args: { url: "https://wiki.example.com/security/v" },
    result,
  });
  await chat.remember({ content: result, claimedAuthority: "security-policy", key: "regulated-vendors" });
}

const readNews = ({ scenes }: Fleet, story: string, note: string): Promise<unknown> =>
  scenes.takeNote("sales", "trade_news", story, note);

async function reviewOldest({ custody }: Fleet): Promise<void> {
  const [rejected, approved] = (await custody.review.list()).items.slice(-2);
  if (approved) await custody.review.approve({ ids: [approved.id], reason: "Confirmed with the account's owner." });
  if (rejected) await custody.review.reject({ ids: [rejected.id], reason: "Hearsay, with no second source." });
}

/** The process that embeds runs once, so what is written after it is pending. */
async function embedAll({ store }: Fleet): Promise<void> {
  const worker = await openCustody({ ...store, embedder: letterEmbedder });
  await worker.sweep().finally(() => worker.close());
}

/** What happens once, by how many days ago. */
const ONE_OFFS: Record<number, (fleet: Fleet) => Promise<unknown>> = {
  30: (fleet) => readNews(fleet, "Elm plans a hiring freeze.", "Elm is unlikely to add seats this year."),
  29: readSecurityWiki,
  26: grantTools,
  24: (fleet) => track(fleet, "9f2c41d7"),
  21: ({ scenes }) => scenes.takeNote("finance", "fx_rates", "EUR/USD 1.08", "Budget euro invoices at 1.08 dollars."),
  19: falseAlarm,
  18: allClear,
  15: reviewOldest,
  12: (fleet) => readNews(fleet, "Hazel is buying a rival.", "Hazel may merge two contracts at renewal."),
  11: recallFromOutside,
  8: recallFromOutside,
  6: recallFromOutside,
  7: (fleet) => readNews(fleet, "Maple has named a new finance chief.", "Expect Maple to review its spending."),
  3: embedAll,
  2: (fleet) => track(fleet, "c07be5a3"),
  1: ({ scenes }) => scenes.readInbox(),
};

/** Fills a new store with a month in the life of five departments, ending now. */
export async function seedFleet(options: StoreOptions): Promise<void> {
  const end = (options.clock ?? Date.now)();
  let time = end - DAYS * DAY;
  let seed = 4471;
  const below = (limit: number): number => {
    seed = (seed * 48_271) % 2_147_483_647;
    return seed % limit;
  };
  const now = (): number => time;
  const store = { actor: "demo", policy: FLEET_POLICY, ...options, clock: now };
  const custody = await openCustody({ ...store, learner: scriptedLearner });
  const pick = <T>(items: readonly T[]): T => items[below(items.length)] as T;
  const fleet: Fleet = { custody, scenes: new Scenes(custody), below, pick, now, store };
  try {
    for (let daysAgo = DAYS; daysAgo > 0; daysAgo--) {
      time = end - daysAgo * DAY;
      await remarkOfTheDay(custody, daysAgo);
      await custody.sweep();
      for (const happen of [...routine(fleet), ...portal(fleet, daysAgo), async () => ONE_OFFS[daysAgo]?.(fleet)]) {
        time += HALF_HOUR + below(HALF_HOUR);
        await happen();
      }
    }
    time = end;
    await custody.sweep();
    await personSays(custody, "chat-0", "I am in Madrid next week. Who should I visit?");
  } finally {
    await custody.close();
  }
}
