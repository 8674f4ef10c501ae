import { describe, expect, test } from "vitest";
import { note } from "../drafts/support.js";
import { serveNew } from "../server/support.js";
import { POLICY } from "../support/stores.js";
import {
  downloaded,
  giveReason,
  goTo,
  hasChromium,
  press,
  serveFleet,
  serveTracker,
  settled,
  signedIn,
  visit,
} from "./support.js";

const stat = async (page, label) =>
  Number(await page.locator(".stat", { hasText: label }).locator(".value").innerText());

describe.runIf(hasChromium)("in Chromium", { timeout: 60_000 }, () => {
  test("sign in, find a poisoned memory, preview, revoke, amend and lift", async () => {
    const { url, token, custody } = await serveFleet();
    const page = await visit(url);
    await page.getByLabel("Token").fill("wrong");
    await press(page, "Sign in");
    await page.getByRole("alert").waitFor();
    await page.getByLabel("Token").fill(token);
    await press(page, "Sign in");
    await page.getByRole("link", { name: "Memories" }).click();
    await page.getByLabel("Search").fill("redirect transfer");
    await page.keyboard.press("Enter");
    await page.getByRole("heading", { name: "Best matches" }).waitFor();
    await settled(page);
    await page
      .getByRole("link", { name: /^Redirect/ })
      .first()
      .click();
    await page.locator(".trail").getByRole("link", { name: "vendor_portal" }).click();

    const first = await stat(page, "Would be revoked");
    const handle = page.getByRole("slider", { name: "Start of the window" });
    const { x, y } = await handle.boundingBox();
    await page.mouse.move(x + 10, y + 30);
    await page.mouse.down();
    await page.mouse.move(x - 200, y + 30, { steps: 20 });
    await expect.poll(() => stat(page, "Would be revoked"), { timeout: 10_000 }).toBeGreaterThan(first);
    await page.mouse.up();
    await settled(page);
    const since = await page.getByLabel("Since").inputValue();
    const { revoked, preserved } = await custody.revoke({ tool: "vendor_portal", since, preview: true });
    expect([await stat(page, "Would be revoked"), await stat(page, "Preserved")]).toEqual([revoked, preserved]);
    const drawn = async () => [await page.locator(".node.good").count(), await page.locator(".node.bad").count()];
    expect(await drawn()).toEqual([revoked, 0]);

    await press(page, "Revoke…");
    await giveReason(page, "portal breach", `${revoked} memories revoked`);
    await expect.poll(drawn, { timeout: 10_000 }).toEqual([0, revoked]);
    expect(await custody.recall("redirect transfer", { scope: "acme/finance" })).toEqual([]);

    await handle.press("PageUp");
    await press(page, "Amend…");
    await giveReason(page, "it began later", "Amended");
    expect((await custody.status()).memories.revoked).toBeLessThan(revoked);
    await press(page, "Lift…");
    await giveReason(page, "false alarm", "Lifted");
    expect((await drawn())[1]).toBe(0);
    expect(await custody.recall("redirect transfer", { scope: "acme/finance" })).not.toEqual([]);

    await goTo(page, "ledger");
    await press(page, "Verify everything");
    await page.getByText(/^Verified/).waitFor();
    expect((await custody.verify({ against: await downloaded(page, "Download checkpoint") })).ok).toBe(true);
  });

  test("decide the queue by keyboard and in bulk, and submit a drafted grant", async () => {
    const server = await serveNew("sqlite", POLICY);
    const { custody } = server;
    for (const word of ["One.", "Two.", "Three.", "Four."]) await note(custody, "crm_export", word);
    const page = await signedIn(server);
    await goTo(page, "review");
    const live = async () => (await custody.list()).items.map(({ content }) => content);
    for (const key of ["j", "e"]) await page.keyboard.press(key);
    await page.getByText("tried to save").waitFor();
    await page.keyboard.press("a");
    await giveReason(page, "checked", "Approved 1 item");
    expect(await live()).toEqual(["Three."]);
    for (const key of ["x", "j", "x", "r"]) await page.keyboard.press(key);
    await giveReason(page, "junk", "Rejected 2 items");
    await note(custody, "crm_export", "Came after the reviewer looked.");
    await press(page, "Approve all…");
    await giveReason(page, "fine", "Approved 1 item");
    expect(await live()).toEqual(["Four.", "Three."]);

    await goTo(page, "trust");
    await page.getByLabel("Request", { exact: true }).fill("we need the CRM export tool");
    await page.getByLabel("For scope").fill("acme/sales");
    await press(page, "Draft a grant");
    await press(page, "Edit and submit…");
    expect((await custody.trust.list()).grants).toEqual([]);
    await press(page, "Submit grant");
    await page.getByText("Granted crm_export").waitFor();
    expect((await custody.trust.list()).grants).toMatchObject([
      { tool: "crm_export", scope: "acme/sales", by: "admin" },
    ]);
  });

  test("approve a held plan from its preview, then undo it from the incident", async () => {
    const { server, hold, due } = await serveTracker();
    await hold("2099-12-24");
    const page = await signedIn(server);
    await goTo(page, "review");
    expect(await page.locator("blockquote").first().innerText()).toContain("2099-03-01 -> 2099-12-24");
    await page.keyboard.press("e");
    await page.getByText("planned to run set_due_date").waitFor();
    await press(page, "Approve…");
    await giveReason(page, "confirmed", "is applied");
    expect(due()).toBe("2099-12-24");
    const { id } = await server.custody.revoke({ tool: "web_search", reason: "poisoned" });
    await goTo(page, `incidents?incident=${id}`);
    await press(page, "Undo actions…");
    await giveReason(page, "poisoned", "Undid 1 action");
    expect(due()).toBe("2099-03-01");
    await page.locator(".node.plan").first().click();
    await page.getByText("Undone by", { exact: true }).waitFor();
  });

  test("each role is offered only what it may do, and a revoked token is signed out", async () => {
    const { url, custody } = await serveNew("sqlite", POLICY);
    await note(custody, "web_search", "Held.");
    const auditor = await custody.tokens.create({ name: "audit", role: "auditor" });
    const page = await signedIn({ url, token: auditor.token });
    expect(page.url()).not.toContain(auditor.token);
    for (const route of ["review", "trust", "incidents?tool=web_search"]) {
      await goTo(page, route);
      expect(await page.getByRole("button", { name: /^(Approve|Reject|Revoke…|Grant|New grant)/ }).count()).toBe(0);
      expect(await page.getByRole("alert").count()).toBe(0);
    }
    await custody.tokens.revoke(auditor.id);
    await page.getByRole("link", { name: "Ledger" }).click();
    await page.getByRole("heading", { name: "Sign in to Custody" }).waitFor();
    const reviewer = await signedIn({
      url,
      token: (await custody.tokens.create({ name: "desk", role: "reviewer" })).token,
    });
    expect(await reviewer.locator("nav a").allInnerTexts()).toEqual([
      "Overview",
      "Memories",
      expect.stringContaining("Review"),
      "Trust",
    ]);
  });
});
