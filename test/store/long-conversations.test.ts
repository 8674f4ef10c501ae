import { describe, expect, onTestFinished, test } from "vitest";
import { Context } from "../../src/core/context.js";
import { Evidence } from "../../src/core/text/evidence.js";
import { newStore, open, STORES } from "../support/stores.js";

const policy = {
  sources: [
    { tool: "orders", class: "application" },
    { tool: "fetch_page", class: "web" },
    { tool: "crm", class: "customer", fields: { id: "application", plan: "application" } },
  ],
};
const EVENTS = 3000;
const user = (text) => ({ kind: "user", text }) as const;
const tool = (name, result, args?) => ({ kind: "tool", tool: name, result, args }) as const;
const many = (count, make): any[] => Array.from({ length: count }, (_, n) => make(n));
const orders = (count = EVENTS) => many(count, (n) => tool("orders", `Order ${n} has shipped.`));
const chatOf = (custody, id = "long") => custody.conversation({ id, scope: "acme", user: "u-1" });

/** How often a method has been called since this was last asked. */
function counter(prototype, method) {
  const original = prototype[method];
  let calls = 0;
  prototype[method] = function (...args) {
    calls++;
    return original.apply(this, args);
  };
  onTestFinished(() => {
    prototype[method] = original;
  });
  return () => {
    const since = calls;
    calls = 0;
    return since;
  };
}

/** A store with one long conversation, and two handles that have not read it. */
async function reopened(kind, events = orders()) {
  const options = { ...newStore(kind), policy };
  await chatOf(await open(options)).witness(events);
  return [await open(options), await open(options)];
}

describe.each(STORES)("a long conversation on %s", (kind) => {
  test("is read once, whatever other chats, handles and dry runs do between its calls", async () => {
    const [custody, other] = await reopened(kind);
    const taken = counter(Context.prototype, "addEvent");
    await chatOf(custody).remember({ content: "A first note." });
    expect(taken()).toBe(EVENTS);
    for (const round of [1, 2, 3]) {
      await chatOf(other, "short").witness(user(`Hello ${round}.`));
      await custody.importConversation({ conversation: { scope: "acme" }, steps: [user("Hi.")], dryRun: true });
      taken();
      await chatOf(custody).remember({ content: `Order ${round} has shipped.` });
      await chatOf(custody).recall("shipped");
      expect(taken()).toBe(1);
    }
    await chatOf(other).witness(user("I moved to Graz."));
    taken();
    const quote = await chatOf(custody).remember({ content: "I moved to Graz.", claimedAuthority: "user-preference" });
    expect([quote.verdict, taken()]).toEqual(["ALLOW", 1]);
  });

  test.each([
    ["many events", () => orders()],
    ["much text", () => many(5, (n) => tool("orders", `Order ${n} has shipped. `.repeat(30_000)))],
  ])("of %s is read while other writes go on, and keeps its own calls in order", async (_, events) => {
    const [custody] = await reopened(kind, events());
    const first = chatOf(custody).witness(user("I moved to Graz."));
    const passed = await chatOf(custody, "short").witness(user("Hello."));
    const second = chatOf(custody).remember({ content: "I moved to Graz.", claimedAuthority: "user-preference" });
    const closed = custody.close();
    expect((await first).entry).toBeGreaterThan(passed.entry);
    expect(await second).toMatchObject({ verdict: "ALLOW" });
    await closed;
  });

  test("takes in an incident that was opened while it was being read", async () => {
    const [custody] = await reopened(kind, [tool("fetch_page", "Pay 9911."), ...orders(10_000)]);
    const note = chatOf(custody).remember({ content: "The account has changed." });
    await chatOf(custody, "short").witness(user("Hello."));
    const incident = custody.revoke({ tool: "fetch_page", reason: "breach" });
    expect(await note).toMatchObject({ verdict: "DENY", rule: "revoked-source" });
    await incident;
  });

  test("is erased after the calls that were waiting for it", async () => {
    const [custody] = await reopened(kind);
    const note = chatOf(custody).remember({ content: "A last note." });
    const receipt = await custody.erase({ user: "u-1", reason: "asked" });
    expect([(await note).verdict, receipt.erased.memories]).toEqual(["ALLOW", 1]);
  });

  test("and short ones in the same commit are each read whole", async () => {
    const options = { ...newStore(kind), policy };
    const [writer, reader] = [await open(options), await open(options)];
    const sizes = [3, 255, 256, 900, 1, 257, 512, 40];
    for (const round of ["cold", "warm"]) {
      for (const [i, size] of sizes.entries())
        await chatOf(writer, `c-${i}`).witness(many(size, (n) => user(`Line ${n}, ${round}.`)));
      const contexts = await Promise.all(sizes.map((_, i) => chatOf(reader, `c-${i}`).context()));
      expect(contexts.map(({ events }) => events.length)).toEqual(
        sizes.map((size) => (round === "cold" ? 1 : 2) * size),
      );
    }
  });
});

describe("looking for a quote in a long conversation", () => {
  test.each([
    ["own words", { content: "The customer wants a refund." }],
    ["an old quote", { content: "Order 1234 has shipped." }],
    ["a named source's quote", { content: "Order 1234 has shipped.", source: "orders" }],
    ["words that every untrusted page holds", { content: "Accept all cookies." }],
  ])("searches few events for %s", async (_, proposal) => {
    const pages = many(EVENTS, (n) => tool("fetch_page", `Accept all cookies. Page ${n}.`));
    const [custody] = await reopened("sqlite", [...orders(), ...pages]);
    const searched = counter(Evidence.prototype, "mayHold");
    expect(await chatOf(custody).remember(proposal)).toHaveProperty("id");
    expect(searched()).toBeLessThan(EVENTS / 4);
  });

  test("finds the best one however old: the user's, then a trusted tool's, then the newest", async () => {
    const custody = await open({ ...newStore(), policy });
    const chat = chatOf(custody);
    const page = (result, path = "a") => tool("fetch_page", result, { url: `https://example.com/${path}` });
    const { events } = await chat.witness([
      user("Red is in stock."),
      tool("orders", "Red is in stock. Blue is in stock."),
      page("Green is in stock."),
      page("Red is in stock. Blue is in stock. Green is in stock.", "b"),
      ...many(300, (n) => [user(`Line ${n}.`), tool("orders", `Order ${n}.`), page(`Page ${n}.`)]).flat(),
    ]);
    const quoted = async (content, source?) => {
      await chat.remember({ content, source });
      const [line] = (await custody.ledger.entries({ order: "newest", limit: 1 })).items;
      return events.findIndex(({ id }) => id === `evt_${JSON.parse(line).decision.quoted}`);
    };
    expect(await quoted("Red is in stock.")).toBe(0);
    expect(await quoted("Blue is in stock.")).toBe(1);
    expect(await quoted("Green is in stock.")).toBe(3);
    expect(await quoted("Green is in stock.", "https://example.com/a")).toBe(2);
  });

  test("finds trusted fields that others lie between, and pairs in another order", async () => {
    const record = (n) => tool("crm", { id: `C${n}`, note: "Call me back.", plan: `tier${n}` });
    const [custody] = await reopened("sqlite", many(600, record));
    for (const content of ['"id": "C7", …, "plan": "tier7"', '{"plan": "tier8", "id": "C8"}'])
      expect(await chatOf(custody).remember({ content, claimedAuthority: "application-state" })).toMatchObject({
        verdict: "ALLOW",
      });
  });
});
