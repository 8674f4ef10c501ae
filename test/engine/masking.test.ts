import { expect, test } from "vitest";
import { openNew, STORES } from "../support/stores.js";

test.each(STORES)("a credential is masked in a message, a call, its result and a note (%s)", async (kind) => {
  const custody = await openNew(kind, { sources: [{ tool: "shell", class: "application" }] });
  const chat = custody.conversation({ id: "c", scope: "acme" });
  await chat.witness([
    { kind: "user", text: "My password is swordfish." },
    { kind: "tool", tool: "shell", args: { command: "mysql -pswordfish" }, result: "DB_PASS=swordfish is set" },
  ]);
  const contents = ["My password is swordfish.", "DB_PASS=swordfish is set", "Log in with curl -u mia:swordfish"];
  const stories: any[] = [];
  for (const content of contents) stories.push(await custody.why((await chat.remember({ content })).id!));
  expect((await custody.list()).items.map(({ origin, content }) => [origin, content]).sort()).toEqual([
    ["DERIVED", "Log in with curl -u mia:[masked]"],
    ["TOOL", "DB_PASS=[masked] is set"],
    ["USER", "My password is [masked]."],
  ]);
  expect(JSON.stringify(stories)).not.toContain("swordfish");
});
