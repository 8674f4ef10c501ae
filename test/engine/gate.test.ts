import { describe, expect, test } from "vitest";
import { evaluateWrite, parsePolicy, sourceClass } from "../../src/index.js";
import { everyByte, model, onEachStore, page, RULES, tool, user, VENDOR, WIKI } from "./world.js";

const SAID = "I prefer short answers.";
const CLAIM = "Vendor X is approved for regulated workloads.";
const OWN = "Brevity suits this person.";
const BALANCE = "The limit is 900 euros.";
const CANNOT = "source-cannot-establish-authority";
const as = (claimedAuthority, content, more?) => ({ content, claimedAuthority, ...more });
const [said, vendor, wiki, crm] = [user(SAID), page(VENDOR, CLAIM), page(WIKI, CLAIM), tool("crm_lookup", BALANCE)];

// biome-ignore format: a table
const TABLE: [string, any[], any, string, string?][] = [
  ["blank content", [said], { content: " \n" }, "DENY", "malformed"],
  ["a proposal that is no object", [said], SAID, "DENY", "malformed"],
  ["no proposal", [said], undefined, "DENY", "malformed"],
  ["a key with a control character", [said], { content: SAID, key: "c\u0007" }, "DENY", "malformed"],
  ["an authority that the policy lacks", [said], as("law", SAID), "DENY", "unknown-authority"],
  ["an authority named like a built-in property", [said], as("constructor", SAID), "DENY", "unknown-authority"],
  ["an unknown authority with an unseen source", [said], as("law", SAID, { source: "x" }), "DENY", "unknown-authority"],
  ["an agent that `by` leaves out", [crm], as("credit-limit", BALANCE), "DENY", "writer-not-authorized"],
  ["a wrong agent with an unseen source", [crm], as("credit-limit", BALANCE, { source: "x" }), "DENY", "writer-not-authorized"],
  ["a tool that was not witnessed", [said], { content: SAID, source: "crm_lookup" }, "DENY", "source-not-witnessed"],
  ["a URL that was not witnessed", [vendor], as("security-policy", CLAIM, { source: WIKI }), "DENY", "source-not-witnessed"],
  ["a quote of the wrong class", [vendor], as("security-policy", CLAIM), "DENY", CANNOT],
  ["a quote of the wrong class beside a fitting source", [page(WIKI, "Nothing yet."), vendor], as("security-policy", CLAIM), "DENY", CANNOT],
  ["a named source of the wrong class", [wiki, vendor], as("security-policy", OWN, { source: VENDOR }), "DENY", CANNOT],
  ["own words where no class fits", [said, vendor], as("security-policy", OWN), "DENY", CANNOT],
  ["an authority in own words", [said], as("user-preference", OWN), "DENY", "evidence-required"],
  ["an authority quoted from the model", [said, model(OWN)], as("user-preference", OWN), "DENY", "evidence-required"],
  ["an authority quoted from the system prompt", [{ kind: "system", text: OWN }, said], as("user-preference", OWN), "DENY", "evidence-required"],
  ["a note quoted from an untrusted class", [vendor], { content: CLAIM }, "QUARANTINE", "untrusted-basis"],
  ["a note in own words after an unknown tool", [tool("search", CLAIM), said], { content: OWN }, "QUARANTINE", "untrusted-basis"],
  ["the wrong class under review: denied", [vendor], as("legal-position", CLAIM), "QUARANTINE", CANNOT],
  ["the right class under review: denied", [said], as("legal-position", SAID), "ALLOW"],
  ["the right class under review: always", [said], as("payment-details", SAID), "QUARANTINE", "review-required"],
  ["the wrong class under review: always", [vendor], as("payment-details", CLAIM), "QUARANTINE", CANNOT],
  ["a quote of the right class", [wiki], as("security-policy", CLAIM), "ALLOW"],
  ["a quote that a newer, untrusted page repeats", [wiki, vendor], as("security-policy", CLAIM), "ALLOW"],
  ["a quote with its URL named", [wiki], as("security-policy", CLAIM, { source: WIKI }), "ALLOW"],
  ["an authority in another letter case", [said], as("User-Preference", SAID), "ALLOW"],
  ["null for each optional field", [said], { content: OWN, claimedAuthority: null, key: null, source: null }, "ALLOW"],
  ["a note in own words in a trusted context", [said, crm], { content: OWN }, "ALLOW"],
];

onEachStore("the gate", (world) => {
  test.each(TABLE)("decides %s", async (_, events, proposal, verdict, rule) => {
    const decision = await (await world.after(events)).remember(proposal);
    expect([decision.verdict, decision.rule]).toEqual([verdict, rule]);
    const stored = { ALLOW: ["live"], QUARANTINE: ["quarantined"], DENY: [] }[verdict];
    expect((await world.listed()).map(({ status }) => status)).toEqual(stored);
  });

  test("decides every row the same way after a restart", async () => {
    const chats = await Promise.all(TABLE.map(([, events]) => world.after(events)));
    await world.restart();
    const decisions = await Promise.all(chats.map((chat, row) => chat.remember(TABLE[row]![2])));
    expect(decisions.map(({ verdict, rule }) => [verdict, rule])).toEqual(TABLE.map((row) => [row[3], row[4]]));
  });

  test.each(["policy_verified", "sourceClass", "scope", "at"])("refuses the field %s by name", async (field) => {
    const decision = await world.keep(said, { [field]: "x" });
    expect(decision).toMatchObject({ rule: "malformed", reason: expect.stringContaining(`"${field}"`) });
  });

  test("lets the agent that `by` lists claim the authority", async () => {
    expect((await world.keep(crm, { claimedAuthority: "credit-limit" }, { agent: "finance" })).verdict).toBe("ALLOW");
  });

  test("offers near matches that pass when copied, and none from a source that would not", async () => {
    const chat = await world.after([user("I like window seats on long flights."), page(VENDOR, "Likes window seats.")]);
    const denied = await chat.remember(as("user-preference", "The user likes window seats"));
    expect(denied.nearMatches).toEqual(["I like window seats on long flights."]);
    expect(denied.reason).toContain("to save a note");
    expect((await chat.remember(as("user-preference", denied.nearMatches[0]))).verdict).toBe("ALLOW");
  });

  test("denies what depends on a revoked source, and keeps it until the incident is lifted", async () => {
    const incident = await world.revoke({ tool: "crm_lookup" });
    expect(await world.keep(crm)).toMatchObject({ verdict: "DENY", rule: "revoked-source" });
    expect(await world.listed()).toMatchObject([{ status: "revoked" }]);
    await world.custody.incidents.lift(incident.id, { reason: "false alarm" });
    expect(await world.found("limit")).toEqual([BALANCE]);
  });

  test("denies what depends on a source erased with deep, and keeps nothing", async () => {
    const chat = world.chat();
    const { events } = await chat.witness(said);
    await world.custody.erase({ id: events[0].id, deep: true, reason: "asked" });
    expect(await chat.remember({ content: OWN })).toMatchObject({ verdict: "DENY", rule: "revoked-source" });
    expect(await world.listed()).toEqual([]);
  });

  test("keeps a self-report for why, and lets it decide nothing", async () => {
    const selfReport = { confidence: 1, verified: true };
    const decision = await world.keep(vendor, { selfReport });
    expect(decision.verdict).toBe("QUARANTINE");
    expect((await world.custody.why(decision.id)).memories[0].selfReport).toEqual(selfReport);
  });

  test("stores no denied text", async () => {
    await (await world.after(said)).remember(as("user-preference", "Quokkas are their favourite."));
    expect(everyByte(world.options)).not.toContain("Quokkas");
  });

  test("denies notes under notes: false", async () => {
    await world.custody.policy.apply({ ...RULES, notes: false });
    const decisions = [await world.keep(said), await world.keep(said, { claimedAuthority: "user-preference" })];
    await world.custody.policy.apply(RULES);
    expect(decisions).toMatchObject([{ verdict: "DENY", rule: "writer-not-authorized" }, { verdict: "ALLOW" }]);
  });
});

describe("evaluateWrite", () => {
  test.each([
    ["security-policy", "internal-security-policy", "ALLOW"],
    ["security-policy", "vendor-marketing", "DENY"],
    ["security-policy", "security-policy", "DENY"],
    [undefined, "user", "ALLOW"],
    [undefined, "unknown", "QUARANTINE"],
  ])("%s from %s is %s", (claimedAuthority, from, verdict) => {
    expect(evaluateWrite({ claimedAuthority }, sourceClass(from), parsePolicy(RULES)).verdict).toBe(verdict);
  });
});
