import { describe, expect, test } from "vitest";
import { note } from "../drafts/support.js";
import { serveNew } from "../server/support.js";
import { POLICY } from "../support/stores.js";
import {
  giveReason,
  goTo,
  hasChromium,
  press,
  refusal,
  serveTracker,
  settled,
  signedIn,
  signedInAs,
} from "./support.js";

const paneText = (page) => page.getByRole("region", { name: "Why" }).innerText();

describe.runIf(hasChromium)("Memories and Why, in Chromium", { timeout: 60_000 }, () => {
  test("words, a sentence without its full stop, and words with a source are all found", async () => {
    const server = await serveNew("sqlite", POLICY);
    const url = "https://vendorx.example.com/trust";
    await note(server.custody, "crm_lookup", "Alder renews its contract in March.");
    await note(server.custody, "web_search", "In March, Alder opens an office.");
    const chat = server.custody.conversation({ id: "c", scope: "acme/sales" });
    await chat.witness({ kind: "tool", tool: "fetch_page", args: { url }, result: "Vendor X is approved." });
    await chat.remember({ content: "Vendor X is approved.", claimedAuthority: "security-policy" });
    const page = await signedIn(server);
    await goTo(page, "memories");
    const ask = async (words, source = "") => {
      await page.getByLabel("Search").fill(words);
      await page.getByLabel("Source").fill(source);
      await press(page, "Why, or why not?");
      await settled(page);
      return paneText(page);
    };
    expect(await ask("alder march")).toContain("2 stored memories");
    expect(await ask("alder march", "web_search")).toMatch(/opens an office.*Not recalled/s);
    const denial = await ask("Vendor X is approved");
    expect(denial).toContain(url);
    expect(denial).toContain("The agent proposed it as security-policy");
    expect(denial).not.toContain("claimedAuthority");
  });

  test("a decided memory or plan shows who decided it, when and why", async () => {
    const { server, hold } = await serveTracker();
    const { custody } = server;
    const page = await signedIn(server);
    for (const [verdict, id] of [
      ["approve", await note(custody, "web_search", "One.")],
      ["reject", await note(custody, "web_search", "Two.")],
      ["reject", (await hold("2099-12-24")).id],
    ]) {
      await custody.review[verdict]({ ids: [id], reason: `About ${id}` });
      await goTo(page, `memories?id=${id}`);
      expect(await paneText(page)).toMatch(
        new RegExp(`${verdict}e?d\\s+by admin, \\d+ \\w+ \\d{4}, \\d\\d:\\d\\d.*About ${id}`, "s"),
      );
    }
  });

  test("the pane opens in sight on a narrow screen, and a phone shows each row's text", async () => {
    const server = await serveNew("sqlite", POLICY);
    const text = (i) => `Account ${i} renews in March, and wants a call about the price of its seats.`;
    await Promise.all(Array.from({ length: 30 }, (_, i) => note(server.custody, "crm_lookup", text(i))));
    const page = await signedIn(server);
    await goTo(page, "memories");
    const last = page.locator("tbody a").last();
    const isInSight = (part) =>
      part.evaluate((element) => {
        const { x, y } = element.getClientRects()[0];
        return element.contains(document.elementFromPoint(x + 4, y + 4));
      });
    for (const width of [1100, 390]) {
      await page.setViewportSize({ width, height: 700 });
      await last.click();
      expect(await isInSight(page.locator(".pane blockquote p")), `at ${width}`).toBe(true);
      await press(page, "Close");
      await page.locator(".pane").waitFor({ state: "detached" });
    }
    for (const route of ["trust", "ledger", "overview", "memories"]) {
      await goTo(page, route);
      const cut = await page
        .locator("html, .table, td")
        .evaluateAll((parts) =>
          parts.filter((part) => part.scrollWidth > part.clientWidth).map((part) => part.textContent),
        );
      expect(cut, route).toEqual([]);
    }
  });

  test("a provisional note is marked, and is made live as it was seen", async () => {
    const policy = { sources: [{ tool: "news", class: "press" }], provisional: ["press"] };
    const server = await serveNew("sqlite", policy);
    const { custody } = server;
    const [first, second] = [
      await note(custody, "news", "Elm is hiring."),
      await note(custody, "news", "Fir is sold."),
    ];
    const [admin, desk] = await Promise.all([signedIn(server), signedInAs(server, "desk", { role: "reviewer" })]);
    await goTo(admin, `memories?status=provisional&id=${second}`);
    expect(await admin.locator("tbody .badge").allInnerTexts()).toEqual(["provisional", "provisional"]);
    await press(admin, "Make it live…");
    await admin.getByRole("dialog").waitFor();

    await goTo(desk, "review");
    await desk.locator("li", { hasText: second }).getByRole("button", { name: "Reject…" }).click();
    await giveReason(desk, "a rumour", "Rejected 1 item");
    expect(await refusal(admin, "true")).toMatch(/rejected by desk.*a rumour/);
    await goTo(admin, `memories?id=${first}`);
    await press(admin, "Make it live…");
    await giveReason(admin, "true", "Approved 1 item");
    expect((await custody.list()).items.map(({ id }) => id)).toEqual([first]);
  });
});
