import { describe, expect, test } from "vitest";
import { note } from "../drafts/support.js";
import { serve, serveNew } from "../server/support.js";
import { hasPostgres, POLICY } from "../support/stores.js";
import {
  giveReason,
  goTo,
  hasChromium,
  holdAnswer,
  press,
  refusal,
  signedInAs,
  signInByForm,
  submitReason,
  visit,
} from "./support.js";

describe.runIf(hasChromium && hasPostgres)("on PostgreSQL behind two servers", { timeout: 60_000 }, () => {
  test("sign in, review, preview, revoke and lift, until the token is revoked on the other server", async () => {
    const east = await serveNew("postgres", POLICY);
    const west = await serve(east.store);
    const { custody } = east;
    for (const word of ["One.", "Two.", "Three."]) await note(custody, "crm", word);
    const live = async () => (await custody.status()).memories.live;
    const key = await custody.tokens.create({ name: "ben", role: "admin" });
    const [ana, ben] = await Promise.all([signedInAs(east, "ana"), visit(west.url)]);
    await signInByForm(ben, key.token);

    for (const page of [ana, ben]) await goTo(page, "review");
    await ana.keyboard.press("r");
    await giveReason(ana, "marketing", "Rejected 1 item");
    await ben.keyboard.press("a");
    expect(await refusal(ben, "fine")).toMatch(/rejected by ana.*marketing/);
    await press(ben, "Cancel");
    await ben.getByRole("heading", { name: "2 waiting" }).waitFor();

    // The answer is lost, and a balancer sends the retry to the server that has not seen its key.
    const { handled } = await holdAnswer(ben, "review.approve");
    await press(ben, "Approve all…");
    await submitReason(ben, "fine");
    await (await handled).lose();
    await ben.getByText("The server did not answer").waitFor();
    await ben.route("**/v1/review/approve", async (route) =>
      route.fulfill({
        response: await route.fetch({
          url: `${east.url}/v1/review/approve`,
          headers: { ...route.request().headers(), origin: east.url },
        }),
      }),
    );
    await giveReason(ben, "fine", "Approved 2 items.");
    expect(await live()).toBe(2);

    await goTo(ben, "incidents?tool=crm&since=always");
    await press(ben, "Revoke…");
    await giveReason(ben, "breach", "3 memories revoked");
    expect(await live()).toBe(0);
    await goTo(ana, `incidents?incident=${(await custody.incidents.list()).items[0].id}`);
    await press(ana, "Lift…");
    await giveReason(ana, "false alarm", "Lifted");
    expect(await live()).toBe(2);

    await custody.tokens.revoke(key.id);
    const pages = ["trust", "ledger"];
    async function isSignedOut() {
      await goTo(ben, pages.reverse()[0]);
      return ben.getByRole("heading", { name: "Sign in to Custody" }).isVisible();
    }
    await expect.poll(isSignedOut, { timeout: 10_000 }).toBe(true);
    expect(await custody.verify()).toMatchObject({ ok: true });
  });
});
