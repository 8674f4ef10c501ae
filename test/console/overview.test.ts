import { describe, expect, test } from "vitest";
import * as z from "zod";
import { defineOperation } from "../../src/index.js";
import { serveNew } from "../server/support.js";
import { topicEmbedder } from "../support/embedder.js";
import { open, POLICY } from "../support/stores.js";
import { giveReason, goTo, hasChromium, refusal, serveFleet, settled, signedIn, signedInAs } from "./support.js";

const stat = (page, label) => page.locator(".stat", { has: page.getByText(label, { exact: true }) });
const alertOn = (page, text) => page.locator(".alerts li", { hasText: text });

async function follow(page, link) {
  await link.click();
  await settled(page);
}

describe.runIf(hasChromium)("in Chromium", { timeout: 90_000 }, () => {
  test("the demo's jump leads to a preview with its window set, and the figures are those of status", async () => {
    const server = await serveFleet();
    const { custody } = server;
    const page = await signedIn(server);
    for (const [days, since] of [["7", "7d"], ["all"]]) {
      await goTo(page, `overview?days=${days}`);
      const { allowed, quarantined, denied, byDay } = (await custody.status({ since })).decisions;
      expect(await stat(page, "Refused").innerText()).toContain(`of ${allowed + quarantined + denied} proposed`);
      const drawn = (await page.locator(".column title").allTextContents()).join();
      expect(drawn.match(/: [1-9]\d* allowed/g)).toHaveLength(byDay.filter((day) => day.allowed > 0).length);
    }

    const revoked = (await custody.revoke({ tool: "order_status", since: "2d", reason: "a test" })).revoked;
    await goTo(page, "overview");
    await follow(page, page.locator(".shares li", { hasText: "revoked" }).getByRole("link", { name: `${revoked}` }));
    expect(await page.locator("tbody tr").count()).toBe(revoked);

    await goTo(page, "overview");
    const { since } = (await custody.alerts.list()).find(({ kind }) => kind === "refusals-jumped")!;
    await follow(page, alertOn(page, "vendor_portal").getByRole("link", { name: "Preview a revocation" }));
    const preview = await custody.revoke({ tool: "vendor_portal", since: since!, preview: true });
    expect(await stat(page, "Would be revoked").locator(".value").innerText()).toBe(String(preview.revoked));
    expect(await page.locator(".page-head").innerText()).toMatch(/vendor_portal.*\s+From .* on/);

    const reviewer = await signedInAs(server, "ann", { role: "reviewer", scopes: ["acme/finance"] });
    await settled(reviewer);
    expect(await reviewer.locator(".alerts").innerText()).not.toMatch(/vendor_portal|carrier_tracking|Dismiss/);
    expect(await stat(reviewer, "Live memories").getByRole("link").count()).toBe(0);
  });

  test("an operation that throws shows, opens and is dismissed as it was seen, beside the backlogs", async () => {
    const send = defineOperation({
      name: "send",
      description: "Sends a letter.",
      schema: z.object({ to: z.string() }),
      external: true,
      apply: () => Promise.reject(new Error("The line went dead.")),
    });
    const embedder = topicEmbedder();
    embedder.fault = () => Promise.reject(new Error("down"));
    const server = await serveNew("sqlite", POLICY, { embedder });
    const host = await open({ ...server.store, operations: [send] });
    const chat = host.conversation({ id: "c", scope: "acme", user: "u", learn: true });
    await chat.witness({ kind: "user", text: "I have two beagles." });
    await chat.remember({ content: "I have two beagles." });
    await chat.act({ op: "send", input: { to: "Ann" } });
    const [{ id }] = (await host.actions.list({ status: "unknown" })).items;

    const page = await signedIn(server);
    await settled(page);
    const backlog = (name) => page.locator("tr", { hasText: name }).innerText();
    expect([await backlog("Learning"), await backlog("Embedding")]).toEqual([
      expect.stringMatching(/pending\s+1\s+oldest/),
      expect.stringMatching(/pending\s+1\s+topics/),
    ]);
    await follow(page, stat(page, "Unknown outcomes").getByRole("link", { name: "1" }));
    expect(await page.getByRole("list", { name: "Plans with an unknown outcome" }).innerText()).toContain(id);

    await goTo(page, "overview");
    const another = await host.conversation({ id: "d", scope: "acme" }).act({ op: "send", input: { to: "Ben" } });
    expect(another.status).toBe("unknown");
    const dismiss = (text) => alertOn(page, text).getByRole("button", { name: "Dismiss" }).click();
    await dismiss("1 plan has an unknown outcome");
    expect(await refusal(page, "Known")).toContain("2 plans have an unknown outcome");
    await page.reload();
    await dismiss("2 plans have an unknown outcome");
    await giveReason(page, "Known", "Dismissed");
    expect(await page.locator(".alerts").count()).toBe(0);
    expect(await stat(page, "Unknown outcomes").locator(".value").innerText()).toBe("2");
  });
});
