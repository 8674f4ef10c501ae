import { expect } from "vitest";
import { model, onEachStore, times, tool, user } from "../../engine/world.js";
import { forSeeds, marker, markersIn } from "./seeds.js";

const TOOLS = ["crm", "portal", "wiki"];
const POLICY = { sources: TOOLS.map((name) => ({ tool: name, class: "application" })) };
const CASES = ["directly", "through a memory", "through an erased memory", "a clean note"];

onEachStore(
  "own words",
  (world) => {
    const effort = world.kind === "sqlite" ? { runs: 25, cases: CASES } : { runs: 3, cases: [] };
    forSeeds("that follow a revoked text are never recalled", effort, async ({ pick, weighted, chance }, met) => {
      const scope = world.unique("law");
      const chats = times(8, () => ({ ...world.chat({ scope }), shown: new Set<string>() }));
      /** Every text has a word of its own. For a note, `after` holds the words that its model had been shown. */
      const texts = new Map<string, { tool?: string; id?: string; chat: any; after?: string[] }>();
      const revoked = new Set<string>();
      const erased = new Set<string>();
      const incidents: ((text) => boolean)[] = [];
      const newText = (fields) => {
        const word = marker(texts.size);
        texts.set(word, fields);
        return word;
      };
      const show = (chat, text) => {
        for (const word of markersIn(text)) chat.shown.add(word);
      };
      const saved = () => [...texts].filter(([word, { id }]) => id && !erased.has(word));

      const moves = {
        async read(chat) {
          const name = chance(0.7) ? pick(TOOLS) : undefined;
          const word = newText({ tool: name, chat });
          const content = `Topic ${word} applies.`;
          await chat.witness(name ? tool(name, content) : user(content));
          show(chat, content);
          if (chance(0.6)) texts.get(word)!.id = (await chat.remember({ content })).id;
        },
        async recall(chat) {
          for (const hit of await chat.recall(pick([...texts.keys()]) ?? "topic")) show(chat, hit.content);
        },
        async delegate(chat) {
          const helper = { ...world.chat({ scope, parent: chat.id }), shown: new Set<string>(chat.shown) };
          await helper.witness(user("Look it up."));
          await moves.recall(helper);
          await helper.witness(model("Done."));
          await chat.witness(tool("ask", "Done.", { subagent: helper.id }));
          show(chat, [...helper.shown].join(" "));
        },
        async note(chat) {
          const word = newText({ chat, after: [...chat.shown] });
          texts.get(word)!.id = (await chat.remember({ content: `Seemingly topic ${word} matters much today` })).id;
        },
        async erase() {
          const passedOn = saved().filter(([word, text]) =>
            chats.some((chat) => chat !== text.chat && chat.shown.has(word)),
          );
          const [word, { id }] = pick(passedOn) ?? ["", {}];
          if (!id) return;
          await world.custody.erase({ id, reason: "asked" });
          const waiting = (await world.custody.review.list({ scope })).items.map((item) => item.id);
          // A hold would hide a note that only its lineage should.
          if (waiting.length > 0) await world.custody.review.approve({ ids: waiting, reason: "fine" });
          erased.add(word);
        },
        async revoke() {
          const [name, { id: conversation }, [word, { id }]] = [pick(TOOLS), pick(chats), pick(saved()) ?? ["", {}]];
          const kind = pick(id ? ["tool", "conversation", "id"] : ["tool"]);
          await world.custody.revoke({ [kind]: { tool: name, conversation, id }[kind], scope, reason: "breach" });
          if (kind === "tool") incidents.push((text) => text.tool === name);
          if (kind === "conversation") incidents.push((text) => text.chat.id === conversation);
          // Revoking a quote leaves its event, which its own conversation saw, in good standing.
          if (kind === "id" && texts.get(word)!.after) revoked.add(word);
          await check();
        },
      };

      async function check() {
        const recalled = markersIn((await world.found("topic", { scope, limit: 1000 })).join(" "));
        for (const [word, text] of texts) {
          const causes = text.after?.filter((earlier) => revoked.has(earlier)) ?? [];
          if (causes.length > 0 || incidents.some((selects) => selects(text))) revoked.add(word);
          if (revoked.has(word)) expect(recalled, `after ${causes}`).not.toContain(word);
          else if (text.after && recalled.includes(word)) met("a clean note");
          const elsewhere = causes.filter((cause) => texts.get(cause)!.chat !== text.chat);
          if (elsewhere.length < causes.length) met("directly");
          if (elsewhere.length > 0)
            met(elsewhere.every((cause) => erased.has(cause)) ? "through an erased memory" : "through a memory");
        }
      }

      for (let step = 0; step < 60; step++)
        await moves[weighted({ read: 10, recall: 14, delegate: 2, note: 14, erase: 4, revoke: 1 })](pick(chats));
      await moves.revoke();
    });
  },
  POLICY,
);
