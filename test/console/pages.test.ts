import { once } from "node:events";
import { createServer } from "node:http";
import { describe, expect, onTestFinished, test } from "vitest";
import { note, saying } from "../drafts/support.js";
import { serveNew } from "../server/support.js";
import { POLICY } from "../support/stores.js";
import { downloaded, goTo, hasChromium, press, serveFleet, settled, signedIn, violations } from "./support.js";

const MARKUP = "<img src=x onerror=alert(document.domain)><b>bold</b>";
const PAGES = ["memories", "lineage", "incidents", "review", "trust", "ledger", "overview"];

describe.runIf(hasChromium)("in Chromium", { timeout: 90_000 }, () => {
  test("every page passes axe, in both themes", async () => {
    const server = await serveFleet();
    const { id, records } = await server.custody.revoke({ tool: "vendor_portal", since: "4d", reason: "breach" });
    const page = await signedIn(server);
    const found: string[] = [];
    const deep = [
      "people?user=u-101&scope=acme",
      `memories?query=transfer&id=${records.revoked[0]?.id}`,
      "lineage?tool=vendor_portal&period=month",
    ];
    for (const route of [...PAGES.filter((each) => each !== "lineage"), ...deep, `incidents?incident=${id}`]) {
      await goTo(page, route);
      found.push(...(await violations(page)).map((each) => `${route}: ${each}`));
    }
    await press(page, "Draft a notice");
    await settled(page);
    found.push(...(await violations(page)));
    await page.keyboard.press("Escape");
    await press(page, "Sign out");
    expect([...found, ...(await violations(page))]).toEqual([]);
  });

  test("every page has a loading, an error and an empty state", async () => {
    const page = await signedIn(await serveNew());
    for (const route of PAGES) {
      let release = () => {};
      const gate = new Promise<void>((done) => {
        release = done;
      });
      await page.route("**/v1/**", (request) => gate.then(() => request.abort()));
      await page.locator(`nav a[href="#/${route}"]`).press("Enter");
      await page.getByRole("status", { name: "Loading" }).first().waitFor();
      release();
      await page.getByText("The server did not answer").first().waitFor();
      await settled(page);
      await page.unrouteAll({ behavior: "wait" });
      const retry = page.getByRole("button", { name: "Try again" });
      for (let left = await retry.count(); left > 0; left--) await retry.first().press("Enter");
      await page
        .locator(route === "ledger" ? "td" : ".empty")
        .first()
        .waitFor();
    }
  });

  test("markup stays text on every page, and a formula in the exports", async () => {
    const server = await serveNew("sqlite", POLICY, { model: saying(`It says ${MARKUP}`) });
    const { custody } = server;
    const held = await note(custody, MARKUP, MARKUP);
    await note(custody, "vendor_portal", `=SUM(1,"2") | ${MARKUP} [x](https://example.net)`);
    const { id } = await custody.revoke({ tool: "vendor_portal", reason: MARKUP });
    await custody.trust.grant({ tool: "other", scope: "acme", class: "application", reason: MARKUP });
    await custody.user({ scope: "acme", user: MARKUP }).add({ content: MARKUP });
    const page = await signedIn(server);
    const showsText = async (where) => {
      expect(await page.locator(where).innerText(), page.url()).toContain(MARKUP);
      expect(await page.locator("main img, main b").count()).toBe(0);
    };
    for (const route of [
      ...PAGES,
      `people?scope=acme&user=${MARKUP}`,
      `memories?id=${held}`,
      `lineage?id=${held}`,
      "review",
    ]) {
      await goTo(page, route);
      await showsText("main");
    }
    await page.keyboard.press("e");
    await showsText(".draft");
    await goTo(page, `incidents?incident=${id}`);
    await showsText(".page-head");
    expect(await downloaded(page, "CSV")).toContain(`,"'=SUM(1,""2"") | <img`);
    const markdown = await downloaded(page, "Markdown");
    expect(markdown).toContain('=SUM(1,"2") \\| \\<img');
    expect(markdown).not.toMatch(/(?<!\\)[<[]|https:/);
    const policy = (await fetch(server.url)).headers.get("content-security-policy");
    expect(policy).toContain("default-src 'none'");
    expect(policy).not.toContain("unsafe");
  });

  test("another origin cannot make a signed-in browser change anything", async () => {
    const server = await serveNew("sqlite", POLICY);
    const id = await note(server.custody, "web_search", "Held.");
    const other = createServer((_request, response) =>
      response.setHeader("content-type", "text/html").end("<p>Other</p>"),
    );
    await once(other.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void other.close().closeAllConnections());
    const before = await server.custody.ledger.entries();
    const page = await signedIn(server);
    await page.goto(`http://127.0.0.1:${(other.address() as any).port}/`);
    const outcomes = await page.evaluate(
      ([url, token, body]) => {
        const send = (init) =>
          fetch(`${url}/v1/review/approve`, { method: "POST", body, credentials: "include", ...init }).then(
            (response) => response.type,
            () => "blocked",
          );
        const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
        return Promise.all([send({ mode: "no-cors" }), send({ headers })]);
      },
      [server.url, server.token, JSON.stringify({ ids: [id], reason: "forged" })],
    );
    expect(outcomes[1]).toBe("blocked");
    expect(await server.custody.ledger.entries()).toEqual(before);
    expect((await fetch(server.url)).headers.get("content-security-policy")).toContain("frame-ancestors 'none'");
    await page.goto(server.url);
    await page.getByRole("button", { name: "Sign out" }).waitFor();
  });
});
