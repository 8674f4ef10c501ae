import { describe, expect, test } from "vitest";
import { connect, get, post, serve, serveNew } from "../server/support.js";
import { newStore, open, POLICY, tamper } from "../support/stores.js";
import { downloaded, goTo, hasChromium, press, settled, signedIn, signedInAs, violations, visit } from "./support.js";

async function hold(custody, scope, content) {
  const chat = custody.conversation({ id: content, scope });
  await chat.witness({ kind: "tool", tool: "web", result: content });
  return (await chat.remember({ content })).id;
}

describe.runIf(hasChromium)("in Chromium", { timeout: 90_000 }, () => {
  test("an auditor of one scope gets its review decisions, each naming its record, and its report", async () => {
    const server = await serveNew("sqlite", POLICY);
    const { custody } = server;
    const ours = await hold(custody, "acme/sales", "Ours.");
    await custody.review.approve({ ids: [ours], reason: "<b>checked</b>" });
    await custody.review.reject({ ids: [await hold(custody, "acme/finance", "Theirs.")], reason: "not for sales" });
    const page = await signedInAs(server, "sales", { role: "auditor", scopes: ["acme/sales"] });
    await goTo(page, "ledger");
    expect(await page.locator("tbody").innerText()).not.toContain("not for sales");

    await page.getByLabel("Type").selectOption("review");
    await page.getByLabel("From (UTC)").fill("1d");
    await press(page, "Filter");
    await page.waitForURL(/type=review/);
    await settled(page);
    const rows = await page.locator("tbody tr").allInnerTexts();
    expect(rows).toEqual([expect.stringContaining(`approved ${ours} · <b>checked</b>`)]);
    expect(await page.getByRole("link", { name: ours }).getAttribute("href")).toContain(ours);

    const report = await visit("about:blank");
    await report.setContent(await downloaded(page, "Download report"));
    const text = await report.locator("main").innerText();
    expect(text).toContain("<b>checked</b>");
    expect(text).not.toContain("not for sales");
    expect(await violations(report)).toEqual([]);
    await report.setViewportSize({ width: 360, height: 700 });
    expect(await report.evaluate(() => document.documentElement.scrollWidth)).toBe(360);

    await goTo(page, "ledger?until=1d");
    await page.getByText("No entry matches").waitFor();
  });

  test("a store with an unreadable entry is served read-only, and Verify names the fault", async () => {
    const store = newStore();
    const writer = await open({ ...store, policy: POLICY });
    const { token } = await writer.tokens.create({ name: "admin", role: "admin" });
    const runtime = await writer.tokens.create({ name: "app", role: "runtime" });
    const id = await hold(writer, "acme", "One.");
    const { entry } = await writer.review.reject({ ids: [id], reason: "junk" });
    await hold(writer, "acme", "Two.");
    await writer.close();
    await tamper(store, `UPDATE ledger SET body = substr(body, 9) WHERE id = ${entry}`);

    const { url, readOnly } = await serve(store);
    expect(readOnly).toContain("this server is read-only");
    await expect(hold(await connect(url, token), "acme", "Three.")).rejects.toMatchObject({ code: "store-read-only" });
    expect((await post(url, runtime.token, "user/list", { scope: "acme", user: "u-1" })).status).toBe(503);
    expect((await get(url, "/healthz")).status).toBe(503);
    const page = await signedIn({ url, token });
    await settled(page);
    expect(await page.getByRole("alert").allInnerTexts()).toEqual([readOnly]);
    await page
      .getByText(/failed a check/)
      .first()
      .waitFor();

    await goTo(page, "ledger?since=1d");
    expect(await page.locator("tbody tr", { hasText: "unreadable" }).count()).toBe(1);
    expect(await page.locator("tbody tr").count()).toBe(8);
    await press(page, "Verify the chain");
    await page.getByText(`Verification failed at entry ${entry}:`).waitFor();
  });
});
