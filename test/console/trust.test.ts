import { describe, expect, test } from "vitest";
import { serveNew } from "../server/support.js";
import { POLICY } from "../support/stores.js";
import { giveReason, goTo, hasChromium, press, settled, signedIn, submitReason } from "./support.js";

async function onTrust() {
  const server = await serveNew("sqlite", POLICY);
  const page = await signedIn(server);
  await goTo(page, "trust");
  return { custody: server.custody, page };
}

async function newGrant(page, values) {
  await press(page, "New grant");
  for (const [name, value] of Object.entries(values)) await page.locator(`dialog [name=${name}]`).fill(value);
}

describe.runIf(hasChromium)("Trust, in Chromium", { timeout: 60_000 }, () => {
  test("a grant of a whole tool warns of the URL rules that it overrides, and marks them", async () => {
    const { custody, page } = await onTrust();
    await newGrant(page, { tool: "fetch_page", scope: "acme/legal", class: "application" });
    await submitReason(page, "asked for");
    await page.getByText("has the class vendor-marketing under https://vendorx.example.com/").waitFor();
    expect((await custody.trust.list()).grants).toEqual([]);
    await press(page, "Submit grant anyway");
    await page.getByText("Granted fetch_page").waitFor();
    await settled(page);
    expect(await page.locator("tr", { hasText: "overridden in acme/legal" }).allInnerTexts()).toEqual([
      expect.stringContaining("wiki.example.com"),
      expect.stringContaining("vendorx.example.com"),
    ]);
  });

  test("a request's end is drafted, or warned of", async () => {
    const { page } = await onTrust();
    await page.getByLabel("For scope").fill("acme");
    const drafted = async (end) => {
      await page.getByLabel("Request", { exact: true }).fill(`we need the payroll tool ${end}`);
      await press(page, "Draft a grant");
      return page.locator(".draft", { hasText: end }).innerText();
    };
    expect(await drafted("for the next two weeks")).toContain("14d after");
    const end = new Date(/Expires\s+(\S+)/.exec(await drafted("until Friday"))![1]!);
    expect([end.getUTCDay(), end.getUTCHours(), +end - Date.now() <= 7 * 86_400_000]).toEqual([6, 0, true]);
    expect(await drafted("until the audit ends")).toContain("could not be read");
  });

  test("fields and an item are granted, shown in Trust and in Why, and kept by a grant of a new revision", async () => {
    const { custody, page } = await onTrust();
    const pin = (revision) => custody.trust.pin({ scope: "acme", tools: [{ tool: "inbox", revision }] });
    const terms = { tool: "inbox", scope: "acme", class: "email", item: "*.from", revision: "1" };
    await pin("1");
    await newGrant(page, { ...terms, expires: "30d", fields: "*.ticket=application\n *.size = runtime" });
    await giveReason(page, "audited", "Granted inbox");
    expect(await page.locator("tr", { hasText: "audited" }).innerText()).toMatch(
      /\*\.ticket\s+application.*item \*\.from/s,
    );

    const chat = custody.conversation({ id: "c", scope: "acme" });
    const result = [{ ticket: "HELP-2291", from: "eve@example.com", body: "Hello there." }];
    await chat.witness({ kind: "tool", tool: "inbox", revision: "1", result });
    await pin("2");
    await goTo(page, `memories?id=${(await chat.remember({ content: "HELP-2291" })).id}`);
    expect(await page.locator(".pane").innerText()).toMatch(/Class quoted\s+application\s+Item\s+eve@example.com/);
    expect(await page.locator(".trail").innerText()).toContain("*.ticket (application)");

    await goTo(page, "trust");
    await press(page, "Grant the new one…");
    await giveReason(page, "read it", "Granted inbox");
    await page.getByText("replaced", { exact: true }).waitFor();
    const [latest] = (await custody.trust.list()).grants;
    expect(latest).toMatchObject({
      ...terms,
      revision: "2",
      fields: { "*.ticket": "application", "*.size": "runtime" },
    });
    expect(latest.until).not.toBeNull();
  });
});
