import { existsSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import axe from "axe-core";
import Sqlite from "better-sqlite3";
import { chromium } from "playwright-core";
import { afterAll, expect, onTestFinished } from "vitest";
import { createTables, operations } from "../../examples/sprint-tracker/tracker.mjs";
import { seedFleet } from "../../src/demo/fleet.js";
import { sqliteHost } from "../../src/index.js";
import { connect, serve, serveNew } from "../server/support.js";
import { available } from "../support/needs.js";
import { newStore, open, POLICY } from "../support/stores.js";

export const onPath = (...names) =>
  (process.env.PATH ?? "")
    .split(delimiter)
    .flatMap((folder) => names.map((name) => join(folder, name)))
    .find((file) => existsSync(file));

const executablePath = process.env.CUSTODY_TEST_CHROMIUM ?? onPath("chromium", "chromium-browser", "google-chrome");
export const hasChromium = available("Chromium", executablePath);

const args = [
  "disable-gpu",
  "disable-quic",
  "no-first-run",
  "disable-background-networking",
  "disable-component-update",
  "disable-sync",
];
let browser;
afterAll(() => browser?.close());

/** A new tab. The test fails if it throws, breaks the content security policy or opens an alert. */
export async function visit(url) {
  browser ??= await chromium.launch({ executablePath, args: args.map((flag) => `--${flag}`) });
  const context = await browser.newContext({ viewport: { width: 1440, height: 940 }, reducedMotion: "reduce" });
  const page = await context.newPage();
  const faults: string[] = [];
  page.setDefaultTimeout(10_000);
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("dialog", (dialog) => faults.push(dialog.message()));
  page.on("console", (message) => /Content Security Policy/i.test(message.text()) && faults.push(message.text()));
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });
  await page.goto(url);
  return page;
}

export async function settled(page) {
  await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
  await page.locator('.loading, [aria-busy="true"]').first().waitFor({ state: "detached" });
}

export async function signedIn({ url, token }) {
  const page = await visit(`${url}/#token=${token}`);
  await page.getByRole("button", { name: "Sign out" }).waitFor();
  return page;
}

export async function signInByForm(page, token) {
  await page.getByLabel("Token").fill(token);
  await press(page, "Sign in");
  await page.getByRole("button", { name: "Sign out" }).waitFor();
}

/** A person with a token and a browser context of their own. The ledger knows them by `name`. */
export async function signedInAs({ url, custody }, name, { role = "admin", ...limits }: any = {}) {
  const { token } = await custody.tokens.create({ name, role, ...limits });
  return signedIn({ url, token });
}

/** Lets the next such call reach the server, and keeps its answer from the page until `release` or `lose` is called. */
export async function holdAnswer(page, call) {
  let resolve;
  const handled = new Promise<{ release(): Promise<void>; lose(): Promise<void> }>((done) => {
    resolve = done;
  });
  await page.route(
    `**/v1/${call.replace(".", "/")}`,
    async (route) => {
      const response = await route.fetch();
      resolve({ release: () => route.fulfill({ response }), lose: () => route.abort() });
    },
    { times: 1 },
  );
  return { handled };
}

export async function goTo(page, route) {
  await page.evaluate(
    (hash) =>
      new Promise((done) => {
        addEventListener("hashchange", () => done(null), { once: true });
        location.hash = hash;
      }),
    `/${route}`,
  );
  await settled(page);
}

export async function serveFleet() {
  const store = newStore();
  await seedFleet(store);
  const { url, adminToken: token } = await serve(store);
  return { url, token, custody: await connect(url, token) };
}

/** A server with the sprint tracker's operations, and a conversation whose plans are held. */
export async function serveTracker(more: any[] = []) {
  const db = new Sqlite(":memory:");
  onTestFinished(() => void db.close());
  createTables(db);
  const options = { operations: [...operations, ...more], host: sqliteHost(db) };
  const server = await serveNew("sqlite", POLICY, options);
  const chat = (await open({ ...server.store, ...options })).conversation({
    id: "c",
    scope: "acme/web",
    user: "u-lead",
  });
  await chat.witness({ kind: "tool", tool: "web_search", result: "The launch slips." });
  const hold = (due, issue = "WEB-1") => chat.plan([{ op: "set_due_date", input: { issue, due } }]);
  const due = () => db.prepare("SELECT due FROM issues WHERE id = 'WEB-1'").pluck().get();
  return { server, db, chat, hold, due };
}

export const press = (page, name) => page.getByRole("button", { name, exact: true }).click();

export async function submitReason(page, reason) {
  await page.getByLabel("Reason, for the ledger").fill(reason);
  await page.keyboard.press("Enter");
}

/** Confirms the open dialog, and returns the error that it then shows. */
export async function refusal(page, reason) {
  await submitReason(page, reason);
  return page.getByRole("dialog").getByRole("alert").innerText();
}

/** Confirms the open dialog from the keyboard, and waits for this outcome. */
export async function giveReason(page, reason, outcome) {
  await submitReason(page, reason);
  await page.locator(".toast", { hasText: outcome }).waitFor();
  await settled(page);
}

export async function downloaded(page, button) {
  const [file] = await Promise.all([page.waitForEvent("download"), press(page, button)]);
  return readFileSync(await file.path(), "utf8");
}

/** Every rule of axe in the light theme, and contrast again in the dark one. */
export async function violations(page) {
  if (!(await page.evaluate('"axe" in window'))) await page.evaluate(axe.source);
  const found: string[] = [];
  for (const [colorScheme, only] of [
    ["dark", { runOnly: ["color-contrast"] }],
    ["light", {}],
  ]) {
    await page.emulateMedia({ colorScheme });
    const result = await page.evaluate(
      `axe.run(${JSON.stringify({ resultTypes: ["violations"], ...(only as object) })})`,
    );
    found.push(...result.violations.map(({ id, nodes }) => `${colorScheme} ${id}: ${nodes[0].html}`));
  }
  return found;
}
