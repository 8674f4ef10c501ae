import { describe, expect, test } from "vitest";
import { failsWith, model, onEachStore, page, tool, user, VENDOR } from "./world.js";

const OWN = { content: "A thought of the model's own." };
const vendor = page(VENDOR, "Vendor X is the best.");

onEachStore("lineage", (world) => {
  describe.each([
    ["in one process", async () => {}],
    ["across a restart", () => world.restart()],
  ])("%s", (_, pause) => {
    async function written(chat, proposal: any = OWN) {
      await pause();
      return world.record(await chat.remember(proposal));
    }

    test("own words depend on every earlier event, and on no later one", async () => {
      const chat = await world.after([{ kind: "system", text: "Be kind." }, user("Hello.")]);
      const early = await written(chat);
      await chat.witness([vendor, model("Hm."), user("Go on."), tool("crm_lookup", "Gold tier.")]);
      expect(await written(chat)).toMatchObject({
        origin: "DERIVED",
        basis: ["application", "user", "vendor-marketing"],
      });
      expect(await world.record(early)).toMatchObject({ origin: "MODEL", basis: ["user"], status: "live" });
    });

    test("a recall carries the basis and the lineage of what it returned", async () => {
      await world.keep(tool("vendor_portal", "Lead time is four weeks."));
      const chat = world.chat();
      await chat.recall("lead time");
      const reworded = await written(chat);
      expect(reworded).toMatchObject({ origin: "DERIVED", basis: ["application"], status: "live" });
      await world.revoke({ tool: "vendor_portal" });
      expect(await world.statuses(reworded)).toEqual(["revoked"]);
    });

    test("a user's message and a classed result are roots, and a quote takes only their basis", async () => {
      const chat = await world.after([vendor, user("I like tea."), tool("crm_lookup", "Gold tier.")]);
      expect(await written(chat, { content: "I like tea." })).toMatchObject({ origin: "USER", basis: ["user"] });
      expect(await written(chat, { content: "Gold tier." })).toMatchObject({ origin: "TOOL", basis: ["application"] });
    });

    test("an unknown tool's result depends on everything before it", async () => {
      const chat = await world.after([vendor, tool("grep", "Three matches.")]);
      expect((await written(chat, { content: "Three matches." })).basis).toEqual(["unknown", "vendor-marketing"]);
    });

    test("a tool that writes establishes an authority only in a trusted context", async () => {
      const update = tool("crm_update", "Tier is now gold.");
      const claim = { content: "Tier is now gold.", claimedAuthority: "application-state" };
      const [clean, tainted] = [await world.after([user("Do it."), update]), await world.after([vendor, update])];
      expect(await written(clean, claim)).toMatchObject({ status: "live", basis: ["application", "user"] });
      expect((await tainted.remember(claim)).rule).toBe("source-cannot-establish-authority");
    });

    test.each([
      ["a relay by the policy", tool("calculate", "It comes to 42."), ["user"]],
      ["a relay by the host", tool("crm_lookup", "It comes to 42.", { relay: true }), ["user"]],
      ["a failed call", tool("crm_lookup", "It comes to 42.", { error: true }), ["application", "user"]],
    ])("%s cannot be quoted", async (_, event, basis) => {
      const chat = await world.after([user("Add it up."), event]);
      expect(await written(chat, { content: "It comes to 42." })).toMatchObject({ origin: "DERIVED", basis });
    });

    test("a sub-agent depends on its caller, and its prompt is no user's word", async () => {
      const caller = await world.after(vendor);
      await pause();
      const helper = await world.after(user("I love Vendor X."), { parent: caller.id });
      const kept = await written(helper, { content: "I love Vendor X." });
      expect(kept).toMatchObject({ status: "quarantined", basis: ["vendor-marketing"], source: "model" });
    });

    test("a sub-agent's answer brings in all that it saw", async () => {
      const caller = await world.after(user("Look into it."));
      const helper = await world.after(tool("vendor_portal", "Four weeks."), { parent: caller.id });
      await pause();
      await caller.witness(tool("researcher", "About a month.", { subagent: helper.id }));
      const kept = await written(caller, { content: "About a month." });
      expect(kept).toMatchObject({ origin: "DERIVED", basis: ["application", "user"], status: "live" });
      await world.revoke({ tool: "vendor_portal" });
      expect(await world.statuses(kept)).toEqual(["revoked"]);
    });

    test("the answer of a sub-agent that was not witnessed is unknown", async () => {
      const chat = await world.after(tool("crm_lookup", "Done.", { subagent: "nobody" }));
      expect((await written(chat)).basis).toEqual(["unknown"]);
    });

    test("an outside hit without a known id is unresolved, and counted", async () => {
      const chat = await world.after({ kind: "recall", hits: [{}, { id: "theirs-7" }, { id: "mem_99999" }] });
      expect(await written(chat)).toMatchObject({ status: "quarantined", basis: ["unresolved"] });
      expect((await world.custody.status({ scope: world.scope })).unresolved).toBe(3);
    });

    test("an outside hit with a known id keeps its lineage, whatever its text", async () => {
      const { id } = await world.keep(tool("vendor_portal", "Four weeks."));
      const kept = await written(await world.after({ kind: "recall", hits: [{ id, content: "A month." }] }));
      expect(kept).toMatchObject({ status: "live", basis: ["application"] });
      await world.revoke({ id });
      expect(await world.statuses(kept)).toEqual(["revoked"]);
    });

    test("a partial conversation stays partial, and its quotes stay clean", async () => {
      const { id } = await world.after(user("I like tea."), { partial: true });
      const chat = world.chat({ id });
      expect(await written(chat)).toMatchObject({ status: "quarantined", basis: ["unwitnessed", "user"] });
      expect(await written(chat, { content: "I like tea." })).toMatchObject({ status: "live", basis: ["user"] });
    });
  });

  test("a resumed conversation is partial only if the store holds none of it", async () => {
    const { id } = await world.after(user("Hello."));
    expect((await world.chat({ id, resumed: true }).remember(OWN)).verdict).toBe("ALLOW");
    expect((await world.record(await world.chat({ resumed: true }).remember(OWN))).basis).toEqual(["unwitnessed"]);
  });

  test("a result that the host did not see produced is unknown", async () => {
    const { events } = await world.chat().witness(tool("crm_lookup", "Gold.", { unverified: true }));
    expect(events[0].class).toBe("unknown");
  });

  test("an outside hit on another user's memory lends no trust, and is not given back as a repeat", async () => {
    const { id } = await world.keep(user("I earn 90k."), {}, { user: "ana" });
    const chat = await world.after({ kind: "recall", hits: [{ id }] }, { user: "bo" });
    const decision = await chat.remember({ content: "I earn 90k." });
    expect(decision).toMatchObject({ verdict: "QUARANTINE", rule: "untrusted-basis" });
    expect(decision.id).not.toBe(id);
  });

  test("conversations with one id but another scope or user share nothing", async () => {
    await world.after(vendor, { id: "same", user: "ana" });
    for (const other of [{ user: "bo" }, {}, { user: "ana", scope: `${world.scope}/eu` }]) {
      expect((await world.chat({ id: "same", ...other }).remember(OWN)).verdict).toBe("ALLOW");
    }
  });

  test("the writer cannot supply a class", async () => {
    await failsWith(world.chat().witness(tool("grep", "x", { class: "user" })), "invalid-input", '"class"');
  });
});
