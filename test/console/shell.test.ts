import { describe, expect, test } from "vitest";
import { note } from "../drafts/support.js";
import { serveNew } from "../server/support.js";
import { POLICY } from "../support/stores.js";
import {
  giveReason,
  goTo,
  hasChromium,
  holdAnswer,
  press,
  refusal,
  serveTracker,
  settled,
  signedIn,
  signedInAs,
  submitReason,
} from "./support.js";

const reason = "checked";

async function withQueue() {
  const server = await serveNew("sqlite", POLICY);
  for (const word of ["One.", "Two."]) await note(server.custody, "crm", word);
  const page = await signedIn(server);
  await goTo(page, "review");
  return { ...server, page };
}

/** Confirms the open dialog, loses the answer, and confirms it again. */
async function retried(page, call, outcome) {
  const { handled } = await holdAnswer(page, call);
  await submitReason(page, reason);
  await (await handled).lose();
  await page.getByText("The server did not answer").waitFor();
  await giveReason(page, reason, outcome);
}

describe.runIf(hasChromium)("what all pages share, in Chromium", { timeout: 60_000 }, () => {
  test("the late answer to a closed dialog leaves the next one open, on its page", async () => {
    const { page } = await withQueue();
    await goTo(page, "incidents?tool=crm&since=always");
    const { handled } = await holdAnswer(page, "incidents.open");
    await press(page, "Revoke…");
    await submitReason(page, reason);
    const answer = await handled;
    await page.getByText("Closing this does not stop it").waitFor();
    await press(page, "Close");
    await goTo(page, "trust");
    await press(page, "New grant");
    await page.getByLabel("Reason, for the ledger").fill("half typed");
    await answer.release();
    await page.locator(".toast", { hasText: "2 memories revoked" }).waitFor();
    await settled(page);
    expect([await page.getByLabel("Reason, for the ledger").inputValue(), new URL(page.url()).hash]).toEqual([
      "half typed",
      "#/trust",
    ]);
  });

  test("a dialog closes with Back", async () => {
    const { page } = await withQueue();
    await press(page, "Approve all…");
    await page.goBack();
    await page.getByRole("heading", { name: "Overview" }).waitFor();
    expect(await page.locator("dialog").count()).toBe(0);
  });

  test("a retry after a lost answer says what the first try did", async () => {
    const { server, hold } = await serveTracker();
    const { id } = await hold("2099-12-24");
    await server.custody.review.approve({ ids: [id], reason });
    const page = await signedIn(server);
    await note(server.custody, "crm", "One.");
    await goTo(page, "review");
    await press(page, "Apply");
    await page.locator(".toast", { hasText: "is applied" }).waitFor();
    await settled(page);
    await press(page, "Approve all…");
    await retried(page, "review.approve", "Approved 1 item.");
    await goTo(page, `incidents?incident=${(await server.custody.revoke({ tool: "web_search", reason })).id}`);
    await press(page, "Undo actions…");
    await retried(page, "operations.undoIncident", "Undid 1 action.");
    await press(page, "Undo actions…");
    await giveReason(page, reason, "1 action had already been undone.");
  });

  test("a misspelled class is refused, and a new one is not", async () => {
    const { page, custody } = await withQueue();
    await goTo(page, "trust");
    await press(page, "Grant…");
    await page.getByLabel("Class", { exact: true }).fill("aplication");
    expect(await refusal(page, reason)).toContain("Did you mean application?");
    await page.getByLabel("Class", { exact: true }).fill("partner");
    await giveReason(page, reason, "Granted crm");
    expect((await custody.trust.list()).grants).toMatchObject([{ class: "partner" }]);
  });

  test("a token is offered no button or link that it cannot use", async () => {
    const server = await serveNew("sqlite", POLICY);
    const { custody } = server;
    await note(custody, "crm", "One.");
    for (const scope of ["acme", "acme/sales"])
      await custody.trust.grant({ tool: "erp", scope, class: "application", reason });
    const { incident } = await custody.trust.withdraw({ tool: "crm", scope: "acme", since: "always", reason });
    const [sales, desk] = await Promise.all([
      signedInAs(server, "sales", { scopes: ["acme/sales"] }),
      signedInAs(server, "desk", { role: "reviewer" }),
    ]);
    await goTo(sales, "trust");
    expect(await sales.getByRole("row").filter({ hasText: "Withdraw…" }).allInnerTexts()).toEqual([
      expect.stringContaining("acme/sales"),
    ]);
    await goTo(sales, `incidents?incident=${incident}`);
    await sales.getByRole("heading", { name: "History" }).waitFor();
    expect([
      await sales.getByRole("button", { name: "Lift…" }).count(),
      await sales.locator('[role="slider"][tabindex]').count(),
    ]).toEqual([0, 0]);
    await desk.getByRole("heading", { name: "Memories by status" }).waitFor();
    expect(await desk.locator('main a[href*="status="]').count()).toBe(0);
    await goTo(desk, "trust");
    await desk.getByText(incident, { exact: true }).waitFor();
    expect(await desk.locator('a[href^="#/incidents"]').count()).toBe(0);
  });

  test("a runtime's token is told that it has no pages", async () => {
    const page = await signedInAs(await serveNew(), "fleet", { role: "runtime" });
    expect(await page.getByRole("heading").innerText()).toBe("This token is for a program");
  });

  test("the sidebar counts what has arrived, and says when it cannot", async () => {
    const server = await serveNew("sqlite", POLICY);
    const page = await signedIn(server);
    await settled(page);
    await note(server.custody, "crm", "One.");
    await goTo(page, "review");
    await page.locator(".side .count", { hasText: "1" }).waitFor();
    await page.route("**/v1/review/groups", (route) => route.abort());
    await goTo(page, "trust");
    await page.locator(".side .count", { hasText: "?" }).waitFor();
  });
});
