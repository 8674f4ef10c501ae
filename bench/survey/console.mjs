import { execFileSync } from "node:child_process";
import { chromium } from "playwright-core";
import { SMALL_SCOPE } from "../fleet.mjs";
import { time } from "../timing.mjs";

/** The routes of the pages that grow with a store, by name. */
export const storePages = (asOf) => ({
  overview: "overview",
  memories: "memories",
  "memories, as of an earlier time": `memories?asOf=${asOf}`,
  lineage: "lineage?tool=vendor_portal",
  incidents: "incidents?tool=vendor_portal",
  review: "review",
  trust: "trust",
  ledger: "ledger",
  "ledger, one scope": `ledger?scope=${SMALL_SCOPE}`,
  "ledger, a type that no entry has": "ledger?type=trust-granted",
});

const QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-sync"];

/** Milliseconds from opening each page in Chromium until nothing on it is still loading. */
export async function* timeConsole({ url, token }, pages) {
  const executablePath = execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  const browser = await chromium.launch({ executablePath, args: QUIET });
  try {
    const page = await browser.newPage();
    const loaded = () =>
      page.waitForSelector("main:has(h1):not(:has(.loading, [aria-busy=true]))", { timeout: 120_000 });
    await page.goto(`${url}/#token=${token}`);
    await loaded();
    for (const [name, route] of Object.entries(pages)) {
      await page.goto("about:blank");
      yield [name, await time(() => page.goto(`${url}/#/${route}`).then(loaded))];
    }
  } finally {
    await browser.close();
  }
}
