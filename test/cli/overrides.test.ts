import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openNew, POLICY, tempFolder } from "../support/stores.js";
import { shell } from "./support.js";

const WIKI = "https://wiki.example.com/security/";
const VENDOR = "https://vendorx.example.com/";

test("a grant over URL rules needs --override, and the list marks the rules", async () => {
  const { text, run } = shell();
  const file = join(tempFolder(), "policy.json");
  writeFileSync(file, JSON.stringify(POLICY));
  await text("policy", "apply", file);
  const grant = [
    "trust",
    "grant",
    "--tool",
    "fetch_page",
    "--scope",
    "acme",
    "--class",
    "application",
    "--reason",
    "r",
  ];
  expect((await run(...grant)).stderr).toMatch(/vendor-marketing under https:..vendorx.*--override/s);
  expect(await text("trust", "list")).not.toContain("grant_");
  await text(...grant, "--url", "https://docs.example.com/");
  await text(...grant, "--override");
  expect((await text("trust", "list")).match(/overridden in acme by grant_/g)).toHaveLength(2);
});

test.each([
  [{ scope: "acme" }, [WIKI, VENDOR], 2],
  [{ scope: "acme", url: "https://wiki.example.com/" }, [WIKI], 1],
  [{ scope: "acme", url: VENDOR }, [VENDOR], 0],
  [{ scope: "acme", url: `${VENDOR}docs` }, [], 0],
  [{ scope: "own" }, [WIKI, VENDOR], 2],
  [{ scope: "own/team" }, [WIKI, VENDOR, "https://own.example.com/"], 3],
])("the rules marked after a grant of %j are those that lose their calls", async (target, lost, warned) => {
  const own = { tool: "fetch_page", scope: "own", url: "https://own.example.com/", class: "partner" };
  const custody = await openNew("sqlite", { ...POLICY, sources: [...POLICY.sources, own] });
  const input = { tool: "fetch_page", class: "application", reason: "r", ...target };
  expect((await custody.trust.grant({ ...input, preview: true })).warnings ?? []).toHaveLength(warned);
  expect((await custody.trust.list()).grants).toEqual([]);
  await custody.trust.grant(input);
  const rules = (await custody.trust.list({ scope: target.scope })).rules.filter(({ url }) => url);
  expect(
    rules
      .filter((rule) => rule.overriddenBy)
      .map(({ url }) => url)
      .sort(),
  ).toEqual(lost.toSorted());
  for (const { url } of rules) {
    const chat = custody.conversation({ id: url, scope: target.scope });
    await chat.witness({ kind: "tool", tool: "fetch_page", args: { url }, result: `A page at ${url}` });
    const { id } = await chat.remember({ content: `A page at ${url}` });
    expect((await custody.why(id)).memories[0].memory.sourceClass === "application", url).toBe(lost.includes(url));
  }
});
