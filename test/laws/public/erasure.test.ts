import { expect } from "vitest";
import { onEachStore, page, times, user, WIKI, type World } from "../../engine/world.js";
import { type Dice, dice } from "../dice.js";
import { forSeeds, marker, markersIn } from "./seeds.js";

const PAGES = [`${WIKI}/a`, `${WIKI}/b`, "https://mirror.example.com/a"];
const REDIRECTED = "https://moved.example.com/a";
const POLICY = { sources: [{ tool: "fetch_page", class: "application" }] };

/** The same seed gives the same history, in a scope of its own. Each fact has a word that no other has. */
async function someHistory(world: World, seed: number) {
  const { pick, below, chance, maybe } = dice(seed);
  const scope = world.unique("law");
  const chats = times(6, (i) =>
    world.chat({ id: `c${i}`, scope, user: pick(["ann", "ann", "bob"]), shared: chance(0.4) }),
  );
  const memories: { id: string; fact: string; chat: any; isQuote: boolean }[] = [];
  const said: string[] = [];
  let count = 0;
  const save = async (chat, content, isQuote) => {
    const { id, repeat } = await chat.remember({ content });
    if (!repeat) memories.push({ id, fact: markersIn(content)[0], chat, isQuote });
  };
  for (let step = 0; step < 24; step++) {
    const chat = pick(chats);
    if (said.length > 0 && chance(0.5)) {
      const [hit] = await chat.recall(pick(memories).fact, { limit: 1 });
      const borrowed = hit && chance(0.3) ? ` like ${markersIn(hit.excerpt)[0]}` : "";
      await save(chat, `Seemingly ${marker(count++)}${borrowed}`, false);
      continue;
    }
    const again = said.length > 0 && chance(0.3);
    const facts = again ? [pick(said)] : times(1 + below(3), () => `We own the red ${marker(count++)} crate`);
    const text = `${facts.join(pick([". ", " and "]))}.`;
    if (facts.length === 1) said.push(facts[0]);
    await chat.witness(chance(0.5) ? user(text) : page(pick(PAGES), text, maybe(0.5, { finalUrl: REDIRECTED })));
    for (const fact of facts) await save(chat, fact, true);
  }
  const records = async () => {
    const { items } = await world.custody.list({ scope, status: "any", limit: 1000 });
    return memories.map(({ id }) => items.find((item) => item.id === id));
  };
  return { scope, chats, memories, records };
}

type History = Awaited<ReturnType<typeof someHistory>>;

/** Selectors that lean towards what was erased. */
function someSelectors({ pick, below }: Dice, erased: number, count: number): ((history: History) => object)[] {
  const [url, other] = [pick(PAGES), below(count)];
  return [
    () => ({ url }),
    () => ({ url: REDIRECTED }),
    () => ({ tool: "fetch_page" }),
    ({ memories }) => ({ conversation: memories[erased].chat.id }),
    ({ memories }) => ({ id: memories[erased].id }),
    ({ memories }) => ({ id: memories[other].id }),
    ({ memories }) => ({ id: memories.findLast(({ fact }) => fact === memories[erased].fact)!.id }),
  ];
}

const CASES = ["a copy", "a rewritten quote", "a held note", "a survivor", "a revoked survivor"];

onEachStore(
  "law 12",
  (world) => {
    const effort = world.kind === "sqlite" ? { runs: 20, cases: CASES } : { runs: 3, cases: [] };
    forSeeds("erasing destroys no other fact, and hides nothing from a revocation", effort, async (choices, met) => {
      const seed = choices.below(2 ** 30);
      const [erasing, control] = [await someHistory(world, seed), await someHistory(world, seed)];
      const { memories, scope } = erasing;
      const said = (fact) => memories.filter((memory) => memory.fact === fact).length;
      const repeated = memories.findIndex(({ fact }) => said(fact) > 1);
      const place = repeated >= 0 && choices.chance(0.4) ? repeated : choices.below(memories.length / 2);
      const target = memories[place];
      const byId = choices.chance(0.65);
      const receipt = await world.custody.erase({
        ...(byId ? { id: target.id } : { conversation: target.chat.id, scope }),
        reason: "asked",
      });

      const isMeant = ({ fact, chat }) =>
        byId ? fact === target.fact && chat.user === target.chat.user : chat === target.chat;
      const after = await erasing.records();
      for (const [i, memory] of memories.entries()) {
        const held = receipt.heldIds.includes(memory.id);
        expect(after[i].status, memory.id).toBe(isMeant(memory) ? "erased" : held ? "quarantined" : "live");
        if (isMeant(memory)) continue;
        expect(after[i].excerpt).toContain(memory.fact);
        expect(after[i].content).toContain(memory.fact);
        if (held) expect(memory.isQuote).toBe(false);
        if (byId && memory.isQuote && memory.chat.user === target.chat.user)
          expect(after[i].content).not.toContain(target.fact);
      }
      if (byId && receipt.erased.memories > 1) met("a copy");
      if (receipt.rewrittenIds.length > 0) met("a rewritten quote");
      if (receipt.heldIds.length > 0) met("a held note");
      if (receipt.survivors > 0) met("a survivor");

      for (const selectorFor of someSelectors(choices, place, memories.length)) {
        const revokedIn = async (history: History) => {
          const { id } = await world.custody.revoke({
            ...selectorFor(history),
            scope: history.scope,
            reason: "breach",
          });
          const statuses = (await history.records()).map(({ status }) => status);
          await world.custody.incidents.lift(id, { reason: "over" });
          return memories.filter((memory, i) => !isMeant(memory) && statuses[i] === "revoked").map(({ id }) => id);
        };
        const alone = await revokedIn(control);
        expect(await revokedIn(erasing), JSON.stringify(selectorFor(erasing))).toEqual(expect.arrayContaining(alone));
        if (alone.some((id) => receipt.survivorIds.includes(id))) met("a revoked survivor");
      }

      for (const chat of erasing.chats.filter((chat) => byId || chat !== target.chat))
        expect(await chat.remember({ content: "Still at work." })).toMatchObject({ verdict: "ALLOW" });
    });
  },
  POLICY,
);
