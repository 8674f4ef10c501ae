import { launch } from "puppeteer-core";
import { describe, expect, onTestFinished, test } from "vitest";
import { note } from "../drafts/support.js";
import { serveNew } from "../server/support.js";
import { available } from "../support/needs.js";
import { POLICY } from "../support/stores.js";
import { onPath } from "./support.js";

const executablePath = process.env.CUSTODY_TEST_FIREFOX ?? onPath("firefox-esr", "firefox");

// Puppeteer drives a stock Firefox over WebDriver BiDi. Playwright needs its own build.
describe.runIf(available("Firefox", executablePath))("in Firefox", () => {
  test("sign in, review, revoke and lift, and every page draws", async () => {
    const { url, token, custody } = await serveNew("sqlite", POLICY);
    await note(custody, "crm", "One.");
    const browser = await launch({ browser: "firefox", executablePath, defaultViewport: { width: 1280, height: 900 } });
    onTestFinished(() => browser.close());
    const page = await browser.newPage();
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(String(error)));

    const shows = (selector, text) =>
      page.waitForFunction(
        (where, wanted) => document.querySelector(where)?.textContent.includes(wanted),
        {},
        selector,
        text,
      );
    const press = (name) => page.locator(`button:enabled::-p-text(${name})`).click();
    async function submit(field, text) {
      await (await page.waitForSelector(field))!.type(text);
      await page.keyboard.press("Enter");
    }
    async function change(button, outcome) {
      await press(button);
      await submit("dialog [name=reason]", "checked");
      await shows(".toast", outcome);
    }

    await page.goto(url);
    await submit("[name=token]", token);
    await page.locator('nav a[href="#/review"]').click();
    await change("Approve all…", "Approved 1 item");
    await page.evaluate('location.hash = "/incidents?tool=crm&since=always"');
    await change("Revoke…", "1 memory revoked");
    await change("Lift…", "1 memory released");
    expect((await custody.status()).memories.live).toBe(1);

    for (const link of await page.$$(".side nav a")) {
      await link.click();
      await shows("h1", await link.evaluate(({ childNodes }) => childNodes[1].textContent));
      await page.waitForSelector(".loading", { hidden: true });
      faults.push(...(await page.$$eval("[role=alert]", (alerts) => alerts.map(({ textContent }) => textContent))));
    }
    expect(faults).toEqual([]);
  });
});
