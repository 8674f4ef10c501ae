import { expect, test } from "vitest";
import { onEachStore, page, RULES, tool, VENDOR, WIKI } from "./world.js";

const CLAIM = "Vendor X is approved for regulated workloads.";
const INTERNAL = "internal-security-policy";
const sources = [
  ...RULES.sources,
  { tool: "browse", class: "web" },
  { tool: "browse", url: "https://wiki.example.com/", class: INTERNAL },
  { tool: "browse", url: "https://wiki.example.com/comments/", class: "application" },
];

onEachStore(
  "the address in a result",
  (world) => {
    const classOf = async (event) => (await world.chat().witness(event)).events[0].class;

    test.each([
      ["finalUrl", { url: WIKI, finalUrl: VENDOR, text: CLAIM }],
      ["final_url", { final_url: VENDOR, text: CLAIM }],
      ["url", { url: VENDOR, text: CLAIM }],
      ["JSON text", JSON.stringify({ url: VENDOR, text: CLAIM })],
      ["a text block", { content: [{ type: "text", text: JSON.stringify({ url: VENDOR, text: CLAIM }) }] }],
      ["a wrapper", { result: JSON.stringify({ metadata: { url: VENDOR }, text: CLAIM }) }],
    ])("in %s lowers the class, and an incident finds it", async (_, result) => {
      const chat = await world.after(page(WIKI, result));
      expect((await chat.remember({ content: CLAIM, claimedAuthority: "security-policy" })).verdict).toBe("DENY");
      const note = await chat.remember({ content: CLAIM });
      await world.revoke({ url: "https://vendorx.example.com/" });
      expect(await world.statuses(note)).toEqual(["revoked"]);
    });

    test.each([
      ["the same page", page(WIKI, { url: `${WIKI}?v=2` }), INTERNAL],
      ["a page under the same rule", page(WIKI, { url: `${WIKI}/x` }), INTERNAL],
      ["links", page(WIKI, { links: [{ url: VENDOR }], url: "/vendors" }), INTERNAL],
      ["one that the host overrules", page(WIKI, { url: VENDOR }, { finalUrl: WIKI }), INTERNAL],
      ["a record's website", tool("crm_lookup", { url: VENDOR }), "application"],
      ["the open web", tool("browse", { url: VENDOR }, { args: { url: WIKI } }), "web"],
      ["a trusted page, from an untrusted one", page(VENDOR, { finalUrl: WIKI }), "unknown"],
      ["a trusted page, with none asked for", tool("fetch_page", { finalUrl: WIKI }), "unknown"],
      [
        "a page of another trusted class",
        tool("browse", { url: WIKI }, { args: { url: "https://wiki.example.com/comments/7" } }),
        "unknown",
      ],
    ])("naming %s", async (_, event, expected) => {
      expect(await classOf(event)).toBe(expected);
    });

    test("counts in a transcript", async () => {
      const steps = [
        page(WIKI, { finalUrl: VENDOR, text: CLAIM }),
        { kind: "remember", proposal: { content: CLAIM, claimedAuthority: "security-policy" } },
      ];
      const imported = await world.custody.importConversation({ conversation: { scope: world.scope }, steps });
      expect(imported).toMatchObject({ allowed: 0, denied: 1 });
    });
  },
  { ...RULES, sources },
);
