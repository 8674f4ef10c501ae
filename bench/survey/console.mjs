import { execFileSync } from "node:child_process";
import { chromium } from "playwright-core";
import { time } from "../timing.mjs";

const PAGES = [
  "overview",
  "memories",
  "lineage?tool=vendor_portal",
  "incidents?tool=vendor_portal",
  "review",
  "trust",
  "ledger",
];
const QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-sync"];

/** Milliseconds from opening each page in Chromium until nothing on it is still loading. */
export async function* timeConsole({ url, token }) {
  const executablePath = execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  const browser = await chromium.launch({ executablePath, args: QUIET });
  try {
    const page = await browser.newPage();
    const loaded = () =>
      page.waitForSelector("main:has(h1):not(:has(.loading, [aria-busy=true]))", { timeout: 120_000 });
    await page.goto(`${url}/#token=${token}`);
    await loaded();
    for (const route of PAGES) {
      await page.goto("about:blank");
      yield [route.split("?")[0], await time(() => page.goto(`${url}/#/${route}`).then(loaded))];
    }
  } finally {
    await browser.close();
  }
}
