import { describe, expect, test } from "vitest";
import {
  downloaded,
  giveReason,
  goTo,
  hasChromium,
  press,
  refusal,
  serveFleet,
  settled,
  signedIn,
  signedInAs,
  violations,
} from "./support.js";

const row = (page, text) => page.locator(".record", { hasText: text });

async function act(page, text, name) {
  await row(page, text).getByRole("button", { name }).click();
  await settled(page);
}

describe.runIf(hasChromium)("People, in Chromium", { timeout: 90_000 }, () => {
  test("the demo's person is read, corrected, restored, forgotten, exported and erased", async () => {
    const server = await serveFleet();
    const { custody } = server;
    const person = { user: "u-101", scope: "acme" };
    const page = await signedIn(server);
    await settled(page);
    for (const work of ["Learning", "Embedding"])
      expect(await page.locator("tr", { hasText: work }).innerText()).toMatch(/pending\s+[1-9]/);
    const { memories } = await custody.status();
    for (const status of ["provisional", "expired", "forgotten"]) {
      await goTo(page, "overview");
      await page.locator(".shares li", { hasText: status }).getByRole("link").click();
      await page.locator("tbody .badge", { hasText: status }).first().waitFor();
      expect(await page.locator("tbody tr").count()).toBe(memories[status]);
    }
    await page.getByRole("link", { name: /interviewing/ }).click();
    expect(await page.locator(".pane q").innerText()).toBe("I am interviewing for a team lead role.");
    await page.getByRole("link", { name: person.user }).click();
    expect(await row(page, "Leeds").innerText()).toMatch(/superseded\s+learnt\s+I work from the Leeds office/);

    await act(page, "Porto", "Correct…");
    await page.getByLabel("says instead").fill("I work from Lisbon.");
    await press(page, "Correct");
    await row(page, "Lisbon").waitFor();
    expect(await row(page, "Porto").innerText()).toContain("superseded");
    await act(page, "interviewing", "Restore…");
    await press(page, "Restore");
    await row(page, "interviewing").getByText("live", { exact: true }).waitFor();

    await act(page, "euros", "Forget…");
    expect(await page.locator("dialog details[open] li").allInnerTexts()).toEqual([
      "live The user wants prices in euros.",
    ]);
    await giveReason(page, "asked", "Destroyed 1 memory");
    const exported = await downloaded(page, "Export");
    expect([exported.includes("Lisbon"), exported.includes("Madrid"), exported.includes("euros")]).toEqual([
      true,
      true,
      false,
    ]);

    const auditor = await signedInAs(server, "audit", { role: "auditor" });
    await goTo(auditor, "people?user=u-101&scope=acme");
    await row(auditor, "Lisbon").waitFor();
    expect(await auditor.locator("main button").allInnerTexts()).toEqual(["Show"]);

    await press(page, "Erase everything…");
    const { erased } = await custody.erase({ ...person, preview: true });
    await page.getByText(`${erased.memories} memories will be destroyed`).waitFor();
    await settled(page);
    expect(await violations(page)).toEqual([]);
    await custody.user(person).add({ content: "I have a beagle." });
    expect(await refusal(page, "asked")).toContain("Nothing was erased");
    await page.getByRole("dialog").getByText("I have a beagle.").waitFor();
    await giveReason(page, "asked", `Destroyed ${erased.memories + 1} memories`);
    expect(await custody.user(person).export()).toMatchObject({ memories: [], messages: [] });
  });
});
