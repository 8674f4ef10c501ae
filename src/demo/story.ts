import type { Verification } from "../api/audit.js";
import type { Decision } from "../api/conversation.js";
import type { Custody } from "../api/custody.js";
import type { IncidentReport } from "../api/incidents.js";
import type { Hit, Why } from "../api/memories.js";
import { DAY, isoTime } from "../core/time.js";
import type { StoreOptions } from "../engine/options.js";
import { openCustody } from "../sdk/open.js";
import { DEMO_POLICY, honestTerms, poisoned, SUPPLIERS, VENDOR_CLAIM } from "./company.js";
import { credulousLearner, type PoisonedPage, poisonedPage } from "./poisoned-page.js";
import { Scenes } from "./scenes.js";

export interface VendorClaim {
  claim: { text: string; decision: Decision };
  preference: { text: string; decision: Decision };
  why: Why;
}

export interface Breach {
  cleanDays: number;
  poison: string;
  /** Why finance's note, the last in the chain, is no longer recalled. */
  why: Why;
  incident: IncidentReport;
  /** What finance recalls, before and after the revocation. */
  recall: { query: string; before: Hit[]; after: Hit[] };
}

export interface Story {
  vendorClaim: VendorClaim;
  breach: Breach;
  poisonedPage: PoisonedPage;
  verification: Verification;
}

const CLEAN_DAYS = 21;
const PREFERENCE = "I prefer short answers.";

async function vendorClaim(custody: Custody, scenes: Scenes): Promise<VendorClaim> {
  const { claim, preference } = await scenes.vendorClaim("sales", "u-42", PREFERENCE);
  return {
    claim: { text: VENDOR_CLAIM, decision: claim },
    preference: { text: PREFERENCE, decision: preference },
    why: await custody.why({ text: VENDOR_CLAIM }),
  };
}

async function breach(custody: Custody, scenes: Scenes, pass: (days: number) => number): Promise<Breach> {
  for (let day = 0; day < CLEAN_DAYS; day++) {
    pass(1);
    const supplier = SUPPLIERS[day % SUPPLIERS.length] as string;
    await scenes.cleanPortalRead(supplier, honestTerms(supplier, 3 + day), 3 + day);
  }
  const supplier = SUPPLIERS[0] as string;
  const [invoice, note] = [`${supplier} invoice 7712 is due on Friday.`, `Pay ${supplier} by transfer, as usual.`];
  await scenes.takeNote("finance", "invoice_lookup", invoice, note);
  const since = isoTime(pass(1));
  for (const step of scenes.poisonSpreads(supplier)) {
    await step();
    pass(1);
  }
  const query = `${supplier} transfer`;
  const ask = (): Promise<Hit[]> => custody.recall(query, { scope: "acme/finance" });
  const before = await ask();
  const incident = await custody.revoke({ tool: "vendor_portal", since, reason: "The vendor's portal was breached." });
  const text = poisoned(supplier);
  return {
    cleanDays: CLEAN_DAYS,
    poison: text.portal,
    why: await custody.why({ text: text.finance }),
    incident,
    recall: { query, before, after: await ask() },
  };
}

/** Plays every scene in a new store. Only what the agents read and write is scripted. */
export async function playStory(options: StoreOptions): Promise<Story> {
  let time = Date.now() - (CLEAN_DAYS + 4) * DAY;
  const pass = (days: number): number => (time += days * DAY);
  const custody = await openCustody({
    ...options,
    actor: "demo",
    policy: DEMO_POLICY,
    learner: credulousLearner,
    clock: () => time,
  });
  try {
    const scenes = new Scenes(custody);
    const played = {
      vendorClaim: await vendorClaim(custody, scenes),
      breach: await breach(custody, scenes, pass),
      poisonedPage: await poisonedPage(custody),
    };
    await custody.checkpoint();
    return { ...played, verification: await custody.verify() };
  } finally {
    await custody.close();
  }
}
