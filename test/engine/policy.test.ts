import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, describe, expect, test } from "vitest";
import { openCustody, parsePolicy, readPolicy } from "../../src/index.js";
import { tempFolder } from "../support/stores.js";
import { exported, failsWith, onEachStore, page, RULES, tool, user, VENDOR, WIKI } from "./world.js";

function saved(text) {
  const file = join(tempFolder(), "custody.yaml");
  writeFileSync(file, text);
  return file;
}

describe("a policy file", () => {
  test.each([
    ["notes: true\nauthorites: {}", 2, 'Did you mean "authorities"'],
    ["notes: true\nauthorites:\n  a: { from: [user] }", 2, 'Did you mean "authorities"'],
    ["authorities:\n  a:\n    from: [user]\n    reveiw: always", 4, 'Did you mean "review"'],
    ["sources:\n  - { tool: a, class: b }\n  - { tool: a, class: b, write: true }", 3, 'Did you mean "writes"'],
    ["sources:\n  - { tool: a, class: b }\n  - { tool: a, class: c }", 3, "ties with"],
    [
      "sources:\n  - { tool: a, class: b, url: 'https://a.example/x' }\n  - { tool: a, class: c, url: 'https://A.example:443/x/' }",
      3,
      "ties with",
    ],
    ["sources:\n  - { tool: a }", 2, "either"],
    ["sources:\n  - { tool: a, relay: true, class: b }", 2, "either"],
    ["sources:\n  - { tool: a, class: reviewed }", 2, "is reserved"],
    ["sources:\n  - { tool: a, class: b, url: wiki.example.com }", 2, "whole URL"],
    ["sources:\n  - { tool: a, class: b, url: 'https://a.example/*' }", 2, "origin and path only"],
    ["sources:\n  - { tool: a, class: b, withdrawn: 3d }", 2, "fixed date"],
    ["sources:\n  - { tool: a, class: b, withdrawn: 03/04/2026 }", 2, "year first"],
    ["trusted:\n  - unknown", 2, "is reserved"],
    ["authorities:\n  note: { from: [user] }", 2, "reserved"],
    ["mode: observe\nmode: enforce", 2, "unique"],
    ["\nnotes: no", 2, "boolean"],
  ])("%j is refused at line %i", async (text, line, cause) => {
    await failsWith(readPolicy(saved(text)), "invalid-policy", `custody\\.yaml:${line}: .*${cause}`);
  });

  test("that is empty or missing is an error, never the default policy", async () => {
    await failsWith(readPolicy(saved("# nothing\n")), "invalid-policy", "empty");
    await failsWith(readPolicy(join(tempFolder(), "absent.yaml")), "invalid-policy", "absent.yaml: cannot read");
  });

  test("means the same as YAML, as JSON, as an object and as Windows saves it", async () => {
    const policy = { trusted: ["wiki"], sources: [{ tool: "read", class: "wiki" }] };
    const yaml = "trusted: [wiki]\nsources:\n  - class: Wiki\n    tool: read\n";
    for (const text of [yaml, `\ufeff${yaml.replaceAll("\n", "\r\n\r\n")}`, JSON.stringify(policy, null, "\t")]) {
      expect((await readPolicy(saved(text))).digest).toBe(parsePolicy(policy).digest);
    }
  });
});

const [INTERNAL, MARKETING] = ["internal-security-policy", "vendor-marketing"];

onEachStore("the policy", (world) => {
  const apply = (...sources) => world.custody.policy.apply({ ...RULES, sources });
  const classOf = async (event, options?) => (await world.chat(options).witness(event)).events[0].class;
  afterEach(() => world.custody.policy.apply(RULES));

  test.each([
    [WIKI, undefined, INTERNAL],
    ["https://WIKI.example.com:443/security?page=2#top", undefined, INTERNAL],
    [WIKI, "https://wiki.example.com/security/moved", INTERNAL],
    ["https://wiki.example.com/security-blog/", undefined, "unknown"],
    ["https://wiki.example.com/security/../sandbox", undefined, "unknown"],
    ["https://wiki.example.com/security/..%2fsandbox", undefined, "unknown"],
    ["https://wiki.example.com.evil.example/security/", undefined, "unknown"],
    ["https://wiki.example.com@evil.example/security/", undefined, "unknown"],
    ["http://wiki.example.com/security/", undefined, "unknown"],
    ["wiki.example.com/security/", undefined, "unknown"],
    [WIKI, VENDOR, "unknown"],
    [VENDOR, WIKI, "unknown"],
  ])("classes a fetch of %s that ends at %s as %s", async (url, finalUrl, expected) => {
    expect(await classOf(page(url, "Text.", { finalUrl }))).toBe(expected);
  });

  test("lets the longest scope win, then the longest URL", async () => {
    await apply(
      { tool: "fetch_page", class: "any" },
      { tool: "fetch_page", class: "site", url: "https://wiki.example.com/" },
      { tool: "fetch_page", class: "section", url: "https://wiki.example.com/security/" },
      { tool: "fetch_page", class: "local", scope: `${world.scope}/a` },
    );
    expect(await classOf(page(VENDOR, "x"))).toBe("any");
    expect(await classOf(page("https://wiki.example.com/food", "x"))).toBe("site");
    expect(await classOf(page(WIKI, "x"), { scope: `${world.scope}/ab` })).toBe("section");
    expect(await classOf(page(WIKI, "x"), { scope: `${world.scope}/a/b` })).toBe("local");
  });

  test("does not let a redirect to an untrusted site fall through to a broad, trusted rule", async () => {
    await apply({ tool: "fetch_page", class: "application" }, { tool: "fetch_page", class: MARKETING, url: VENDOR });
    expect(await classOf(page(WIKI, "x", { finalUrl: VENDOR }))).toBe("unknown");
  });

  test("fixes a class when the event is witnessed", async () => {
    const chat = await world.after(tool("search", "Found it."));
    await apply({ tool: "search", class: "application" });
    expect((await chat.remember({ content: "Found it." })).verdict).toBe("QUARANTINE");
  });

  test("is installed by a writer that brings a new one, and a replaced one is refused until it is applied", async () => {
    const next = { ...RULES, sources: [{ tool: "search", class: "runtime" }] };
    await (await openCustody({ ...world.options, policy: next })).close();
    expect(JSON.parse((await exported(world.custody)).at(-1)!)).toMatchObject({
      type: "policy",
      change: { policy: parsePolicy(next).digest },
    });
    expect(await classOf(tool("search", "x"))).toBe("runtime");
    await failsWith(openCustody({ ...world.options, policy: RULES }), "stale-policy", "policy apply");
    expect((await world.custody.policy.apply(RULES)).changed).toBe(true);
    await (await openCustody({ ...world.options, policy: RULES })).close();
    expect(await classOf(tool("search", "x"))).toBe("unknown");
  });

  test("opens one incident for a withdrawn rule, and does not reopen it once lifted", async () => {
    const before = await world.keep(tool("vendor_portal", "Early.", { at: "2026-07-01" }));
    const during = await world.keep(tool("vendor_portal", "Late.", { at: "2026-07-20" }));
    const rule = { tool: "vendor_portal", class: "application", scope: world.scope, withdrawn: "2026-07-14" };
    const { incidents } = await apply(rule);
    expect(await world.statuses(before, during)).toEqual(["live", "revoked"]);
    expect(await classOf(tool("vendor_portal", "Now."))).toBe("unknown");
    await world.custody.incidents.lift(incidents[0], { reason: "checked" });
    expect([(await apply(rule)).incidents, (await world.custody.sweep()).incidents]).toEqual([[], []]);
    expect(await world.statuses(during)).toEqual(["live"]);
  });

  test("diff replays decisions, through lineage and without their text, and changes nothing", async () => {
    const direct = await world.keep(tool("ledger_app", "Paid."));
    const own = await (await world.after(tool("ledger_app", "Paid."))).remember({ content: "They are settled." });
    await world.keep(user("I like tea."));
    world.clock.advance(20);
    await world.custody.sweep();
    const sources = [...RULES.sources, { tool: "ledger_app", class: "application" }];
    const { changes } = await world.custody.policy.diff({ ...RULES, sources });
    expect(changes.filter(({ source }) => source === "ledger_app")).toEqual([
      {
        source: "ledger_app",
        claimedAuthority: "note",
        from: { verdict: "QUARANTINE", rule: "untrusted-basis" },
        to: { verdict: "ALLOW", rule: null },
        count: 2,
        examples: [direct.entry, own.entry],
      },
    ]);
    expect((await world.custody.policy.current()).digest).toBe(parsePolicy(RULES).digest);
  });
});
