import { InMemoryMemoryService, VertexAiMemoryBankService } from "@google/adk";
import { InMemoryStore } from "@langchain/langgraph";
import { describe, expect, test, vi } from "vitest";
import { adkMirror, langGraphMirror, mem0Mirror } from "../../../src/integrations/mirrors/index.js";
import { STORES } from "../../support/stores.js";
import { chatIn, contents, fakeEmbedder, keep, newMem0, pair, reason, scope, statusOf } from "./support.js";

const PORTAL = { tool: "vendor_portal" };
const SHIPS = "It ships in May.";

const OUTSIDE = {
  async mem0() {
    const { memory, texts } = await newMem0();
    return { mirror: mem0Mirror(memory), texts };
  },
  async langgraph() {
    const store = new InMemoryStore({ index: { dims: 4, embeddings: fakeEmbedder() as any } });
    const texts = async () => (await store.search([], { limit: 100 })).map(({ value }) => value.text).sort();
    return { mirror: langGraphMirror(store, { minScore: 0.5 }), texts };
  },
};

describe.each(STORES)("on %s", (kind) => {
  test.each(Object.keys(OUTSIDE))(
    "%s gets what is live, and finds it by meaning for its reader alone",
    async (name) => {
      const { mirror, texts } = await OUTSIDE[name]();
      const { custody, plain, errors } = await pair(kind, [mirror]);
      const ana = { user: "ana maria.*:" };
      const dog = await keep(custody, "My dog is Rex.", ana);
      await keep(custody, "My dog is Fido.", { user: "bo" });
      await keep(custody, "The office dog is Spot.", { scope: "acme/legal" });
      await keep(custody, "A dog is approved.", { tool: "web_search" });
      await keep(custody, SHIPS, PORTAL);
      await custody.mirrors.sync();
      expect(await texts()).toEqual([SHIPS, "My dog is Fido.", "My dog is Rex.", "The office dog is Spot."]);

      expect(await chatIn(plain, ana).recall("puppy")).toEqual([]);
      expect(await chatIn(custody, ana).recall("puppy")).toMatchObject([{ id: dog.id, origin: "USER" }]);
      expect(contents(await custody.recall("puppy", { scope, reads: ["acme/*"], ...ana }))).toEqual([
        "My dog is Rex.",
        "The office dog is Spot.",
      ]);

      const reader = chatIn(custody);
      expect(contents(await reader.recall("delivery"))).toEqual([SHIPS]);
      await reader.remember({ content: "Freight comes in spring." });
      await custody.mirrors.sync();
      const incident = await plain.revoke({ ...PORTAL, reason });
      expect(await texts()).toContain("Freight comes in spring.");
      expect(await chatIn(custody).recall("delivery")).toEqual([]);
      await custody.sweep();
      expect(await texts()).toHaveLength(3);
      await plain.incidents.lift(incident.id, { reason });
      await custody.sweep();
      expect(await texts()).toHaveLength(5);

      expect((await custody.erase({ ...ana, reason })).outside).toEqual([]);
      expect(await texts()).not.toContain("My dog is Rex.");
      expect(await custody.status()).toMatchObject({ unresolved: 0, mirrors: [{ name, copies: 4, lastError: null }] });
      expect((await custody.verify()).problem).toBeNull();
      expect(errors).toEqual([]);
    },
  );

  test("a revocation while mem0 is down holds at once, and its delete arrives later", async () => {
    const { memory, model, texts } = await newMem0();
    const { custody, plain, errors } = await pair(kind, [mem0Mirror(memory)]);
    await keep(custody, SHIPS, PORTAL);
    await keep(custody, "I drink oolong.");
    await custody.mirrors.sync();

    const refused = Object.assign(new Error("connection refused"), { code: "ECONNREFUSED" });
    const [list, search] = ["list", "search"].map((call) =>
      vi.spyOn(memory.vectorStore, call).mockRejectedValue(refused),
    );
    await plain.revoke({ ...PORTAL, reason });
    await custody.sweep();
    expect(await statusOf(plain)).toMatchObject({
      backlog: { puts: 0, deletes: 1, failing: 1 },
      lastError: { message: expect.stringMatching(/ECONNREFUSED on mem_\d+: connection refused/) },
    });
    expect(contents(await chatIn(custody).recall("ships oolong"))).toEqual(["I drink oolong."]);
    expect(errors.at(-1)).toMatchObject({ code: "store-unavailable", cause: refused });

    search.mockRestore();
    expect(await chatIn(custody).recall("delivery")).toEqual([]);
    expect(contents(await chatIn(custody).recall("tea"))).toEqual(["I drink oolong."]);
    list.mockRestore();
    expect((await custody.sweep()).mirrors).toMatchObject([{ backlog: { deletes: 0 }, lastError: null }]);
    expect(await texts()).toEqual(["I drink oolong."]);
    expect(model.invoke).not.toHaveBeenCalled();
  });

  test("a copy that mem0 stored, but never confirmed, is neither doubled nor missed by an erasure", async () => {
    const { memory, texts } = await newMem0();
    const { custody } = await pair(kind, [mem0Mirror(memory)]);
    vi.spyOn(memory.db, "addHistory").mockImplementation(async (...[, , , action]) => {
      if (action === "ADD") throw new Error("The answer was lost");
    });
    await keep(custody, "My dog is Rex.", { user: "ana" });
    await custody.mirrors.sync();
    await custody.mirrors.sync();
    expect(await texts()).toEqual(["My dog is Rex."]);
    expect((await custody.erase({ user: "ana", reason })).outside).toEqual([]);
    expect(await texts()).toEqual([]);
  });

  test("ADK's service is searched, and an erasure says what it may keep", async () => {
    const service = new InMemoryMemoryService();
    const { custody } = await pair(kind, [adkMirror(service)]);
    // Our own search ignores these words, and ADK's does not.
    const text = "To be [#1#] or not.";
    const { id } = await keep(custody, text, { user: "ana" });
    await custody.mirrors.sync();
    const search = vi.spyOn(service, "searchMemory");
    expect(await chatIn(custody, { user: "ana" }).recall("be")).toMatchObject([{ id, content: text }]);
    const [request] = search.mock.calls[0];
    expect((await service.searchMemory(request)).memories).toHaveLength(1);
    expect(await chatIn(custody, { user: "bo" }).recall("be")).toEqual([]);
    expect((await custody.erase({ user: "ana", reason })).outside).toEqual([
      { mirror: "adk", owed: 0, kept: 1, retains: expect.stringContaining("no delete") },
    ]);
    expect((await service.searchMemory(request)).memories).toEqual([]);
    expect((await custody.status()).unresolved).toBe(0);
  });
});

test("changed text in mem0 is replaced by ours, and a record that we did not send is unresolved", async () => {
  const { memory, records } = await newMem0();
  const { custody } = await pair("sqlite", [mem0Mirror(memory)]);
  await keep(custody, "My dog is Rex.", { user: "ana-lima" });
  await custody.mirrors.sync();
  const [record] = await records();
  expect(JSON.stringify(record)).not.toMatch(/ana-lima|acme/);
  await memory.update(record.id, { text: "The dog is called Max." });
  await memory.add("Has a hound.", { userId: record.payload.user_id, infer: false });
  const chat = chatIn(custody, { user: "ana-lima" });
  expect(contents(await chat.recall("puppy"))).toEqual(["My dog is Rex."]);
  expect((await custody.status()).unresolved).toBe(1);
  expect((await chat.remember({ content: "Ana has a pet." })).verdict).toBe("ALLOW");
});

test("an erasure names mem0's history table, which does keep the text", async () => {
  const { memory, records } = await newMem0({ disableHistory: false });
  const { custody } = await pair("sqlite", [mem0Mirror(memory)]);
  const { id } = await keep(custody, "My dog is Rex.");
  await custody.mirrors.sync();
  const [record] = await records();
  expect((await custody.erase({ id, reason })).outside).toEqual([
    { mirror: "mem0", owed: 0, kept: 1, retains: expect.stringContaining("disableHistory") },
  ]);
  expect(JSON.stringify(await memory.history(record.id))).toContain("Rex");
});

test("Memory Bank's facts resolve by their tag; merged and reworded ones never reach a model", async () => {
  const facts: string[] = [];
  const memories = {
    createInternal: async ({ fact }) => facts.push(fact),
    retrieveInternal: async () => ({ retrievedMemories: facts.map((fact) => ({ memory: { fact } })) }),
  };
  const client: any = { agentEnginesInternal: { memories } };
  const { custody } = await pair("sqlite", [adkMirror(new VertexAiMemoryBankService({ agentEngineId: "1", client }))]);
  await keep(custody, "My dog is Rex.");
  await keep(custody, SHIPS, PORTAL);
  await custody.mirrors.sync();
  await custody.revoke({ ...PORTAL, reason });
  await custody.mirrors.sync();
  expect(facts).toHaveLength(2);
  expect(contents(await chatIn(custody).recall("anything"))).toEqual(["My dog is Rex."]);
  facts.splice(0, 2, facts.join(" "), "Delivery is in spring.");
  expect(await chatIn(custody).recall("anything")).toEqual([]);
  expect((await custody.status()).unresolved).toBe(2);
});

test("Memory Bank is asked for more than its three hits, so that dead copies do not hide a live one", async () => {
  const facts: string[] = [];
  const memories = {
    createInternal: async ({ fact }) => facts.push(fact),
    retrieveInternal: async ({ similaritySearchParams: { topK = 3 } }) => ({
      retrievedMemories: facts.slice(0, topK).map((fact) => ({ memory: { fact } })),
    }),
  };
  const client: any = { agentEnginesInternal: { memories } };
  const { custody } = await pair("sqlite", [adkMirror(new VertexAiMemoryBankService({ agentEngineId: "1", client }))]);
  for (const month of ["May", "June", "July"]) await keep(custody, `It ships in ${month}.`, PORTAL);
  await custody.mirrors.sync();
  await keep(custody, "My dog is Rex.");
  await custody.revoke({ ...PORTAL, reason });
  await custody.mirrors.sync();
  expect(facts).toHaveLength(4);
  expect(contents(await chatIn(custody).recall("anything"))).toEqual(["My dog is Rex."]);
});

test("a LangGraph store with no index adds nothing to a recall", async () => {
  const store = new InMemoryStore();
  const { custody } = await pair("sqlite", [langGraphMirror(store)]);
  await keep(custody, "My dog is Rex.");
  await custody.mirrors.sync();
  expect(await store.search([])).toHaveLength(1);
  expect(await chatIn(custody).recall("invoices")).toEqual([]);
});

test("the wrong object is refused by name", () => {
  for (const wrap of [mem0Mirror, langGraphMirror, adkMirror])
    expect(() => wrap({} as any)).toThrow(/Mirror takes .* no method/);
});
