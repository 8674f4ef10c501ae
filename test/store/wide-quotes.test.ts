import { expect, test } from "vitest";
import { contents, listMirror } from "../sdk/mirrors/support.js";
import { open, STORES } from "../support/stores.js";
import { restore } from "./samples.js";

// The sample was written by 0.1.0, which stored a quote with its paragraph or the scalars around it, and mirrored that.

test.each(STORES)(
  "quotes of format 1 stay whole for an operator, and shared ones are recalled narrow, on %s",
  async (kind) => {
    const mirror = listMirror();
    const custody = await open({ ...(await restore(kind, "wide-quotes")), mirrors: [mirror] });
    const found = async (query) => contents(await custody.recall(query, { scope: "acme", user: "bo" })).sort();
    const [{ id, content }] = (await custody.list({ query: "chemotherapy" })).items;
    expect(content).toBe("I am off for chemotherapy. The release moves to 12 March. The party is on Friday.");
    expect((await custody.why(id)).memories[0].memory.content).toBe(content);

    const shown = [
      "I live in Leeds. My cat is at home. My dog is at home.",
      "The release moves to 12 March.",
      '{"id": 7, …, "plan": "Enterprise annual"}',
    ];
    expect(await found("live home release enterprise")).toEqual(shown);
    expect(await found("chemotherapy party ssn gold")).toEqual([]);
    await custody.mirrors.sync();
    expect([...new Set(mirror.texts())]).toEqual(shown);

    const sources = [{ tool: "crm", class: "application", context: ["tier"] }];
    await custody.policy.apply({ sources });
    expect(await found("gold")).toEqual(['{…, "tier": "gold", "plan": "Enterprise annual"}']);

    const chat = custody.conversation({ id: "move", scope: "acme", user: "bo" });
    await chat.witness({ kind: "user", text: "I moved to Porto." });
    await chat.remember({ content: "I moved to Porto.", key: "Home_City" });
    expect(await found("Where do I live?")).toEqual(["I moved to Porto."]);
    expect(await found("cat")).toEqual(["… My cat is at home. My dog is at home."]);
    expect((await custody.verify()).problem).toBeNull();
  },
);
