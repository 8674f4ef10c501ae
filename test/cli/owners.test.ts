import { describe, expect, test } from "vitest";
import { renderHits } from "../../src/index.js";
import { open, STORES } from "../support/stores.js";
import { shell } from "./support.js";

const says = (content, more = {}) => ({ role: "user", content, ...more });
const reply = { role: "assistant", content: "Noted." };
const reader = (options) => open({ ...options, readOnly: true });

async function owners(options) {
  const { items } = await (await reader(options)).list();
  return Object.fromEntries(items.map(({ content, user, shared }) => [content, shared ? "everyone" : user]));
}

describe.each(STORES)("on %s", (kind) => {
  test("each memory of a transcript is its speaker's", async () => {
    const { run, save, options } = shell(kind);
    const file = save("chats.jsonl", [
      { messages: [says("A.", { user_id: "ann" }), reply] },
      { metadata: { userId: "bob" }, messages: [says("B.")] },
      { messages: [says("C.", { name: "cy" })] },
      { user: "u-4", messages: [says("D.", { name: "Dee" })] },
      { id: "room", user: "host", messages: [says("E.", { name: "eve" }), reply, says("F.", { name: "fay" })] },
      { messages: [says("G.", { user_id: 7 }), says("H.", { user_id: 8 }), says("I.", { user_id: 7 })] },
      { messages: [{ type: "human", data: { content: "J.", name: "jo" } }] },
      { messages: [says("K.", { name: "kim" }), says("L.", { name: "lee" }), says("Whose?")] },
    ]);
    const { code, stderr } = await run("ingest", file, "--scope", "a");
    expect([code, stderr]).toEqual([2, expect.stringMatching(/chats.jsonl:8 \$.messages\[2\]: Several people/)]);
    expect(await owners(options)).toEqual({
      "A.": "ann",
      "B.": "bob",
      "C.": "cy",
      "D.": "u-4",
      "E.": "eve",
      "F.": "fay",
      "G.": "7",
      "H.": "8",
      "I.": "7",
      "J.": "jo",
    });
  });

  test("a mem0 record of a run needs an owner", async () => {
    const { run, text, save, options } = shell(kind);
    const records = [
      { memory: "Of a run.", run_id: "r-1" },
      { memory: "Of an agent.", agent_id: "sales" },
      { memory: "Of Bob.", run_id: "r-2", metadata: { userId: "bob" } },
    ];
    const command = ["import", save("mem0.jsonl", records), "--scope", "a", "--class", "application"];
    expect(await run(...command)).toMatchObject({ code: 2, stderr: expect.stringMatching(/record 1: .*run_id/) });
    expect(await owners(options)).toEqual({ "Of an agent.": "everyone", "Of Bob.": "bob" });
    await text(...command, "--user", "ann");
    expect((await owners(options))["Of a run."]).toBe("ann");
  });

  test("a model is shown when something was said, or no date", async () => {
    const { text, save, options } = shell(kind);
    const file = save("chats.jsonl", [
      {
        created_at: "2023-03-04T10:00:00Z",
        messages: [says("I like tea."), says("I like jam.", { created_at: 1.7e9 })],
      },
      { messages: [says("<q>I like figs.</q>")] },
    ]);
    await text("ingest", file, "--scope", "a", "--user-tag", "q");
    const custody = await reader(options);
    const dateOf = async (word) =>
      JSON.parse(renderHits(await custody.recall(word, { scope: "a" })).split("\n")[2]).date;
    expect(await Promise.all(["tea", "jam", "figs"].map(dateOf))).toEqual(["2023-03-04", "2023-11-14", undefined]);
  });
});
