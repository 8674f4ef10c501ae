import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { canonicalJson } from "../../src/core/canonical.js";
import {
  generateSigningKey,
  openCustody,
  openNote,
  parsePolicy,
  verifyConsistency,
  verifyInclusion,
} from "../../src/index.js";
import { exported, failsWith, onEachStore, page, RULES, times, user, VENDOR } from "../engine/world.js";
import { newStore, open, openNew } from "../support/stores.js";

const sha256 = (...parts) => createHash("sha256").update(Buffer.concat(parts)).digest();

/** RFC 6962, section 2.1, as written there. */
function treeHash(leaves): Buffer {
  if (leaves.length === 1) return sha256(Buffer.of(0), Buffer.from(leaves[0]));
  const split = 2 ** Math.ceil(Math.log2(leaves.length) - 1);
  return sha256(Buffer.of(1), treeHash(leaves.slice(0, split)), treeHash(leaves.slice(split)));
}

onEachStore("the ledger", (world) => {
  const grow = (count) => {
    const chat = world.chat();
    return Promise.all(times(count, (i) => chat.witness(user(`Message ${i}.`))));
  };

  test("states a decision's actor, rule, source, authority and policy", async () => {
    const { entry } = await world.keep(page(VENDOR, "We are approved."), { claimedAuthority: "security-policy" });
    expect(JSON.parse((await exported(world.custody))[entry]!)).toMatchObject({
      type: "decision",
      actor: "host",
      time: "2026-08-01T00:00:00.000Z",
      decision: {
        verdict: "DENY",
        rule: "source-cannot-establish-authority",
        source: "fetch_page",
        facts: { claimedAuthority: "security-policy" },
        policy: parsePolicy(RULES).digest,
      },
    });
  });

  test("holds no content, user id, conversation id or URL path", async () => {
    const { custody, scope } = world;
    const url = "https://vendorx.example.com/hush-path";
    const events = [user("hush-said"), page(`${url}?q=hush-query`, "hush-result", { id: "hush-id" })];
    const chat = await world.after(events, { id: "hush-chat", user: "hush-user" });
    const held = await chat.remember({ content: "hush-own", key: "hush-key", selfReport: "hush-report" });
    await chat.remember({ content: "hush-denied", source: `${url}/hush-source` });
    await chat.remember({ content: "hush-malformed", "hush-field": 1 });
    await custody.review.approve({ ids: [held.id], reason: "fine" });
    await chat.recall("hush-own");
    await custody.policy.apply({
      ...RULES,
      sources: [...RULES.sources, { tool: "t", class: "c", url, withdrawn: "always" }],
    });
    await custody.trust.grant({ tool: "fetch_page", url, scope, class: "application", reason: "fine" });
    await custody.trust.withdraw({ tool: "fetch_page", url, scope, since: "always", reason: "bad" });
    await world.revoke({ conversation: "hush-chat" });
    await custody.erase({ user: "hush-user", reason: "asked" });
    const ledger = (await exported(custody)).join("\n");
    expect(ledger).toContain("https://vendorx.example.com");
    expect(ledger).not.toContain("hush");
  });

  test("commits to equal texts with different values", async () => {
    const { entry } = await world.chat().witness([user("Yes."), user("Yes.")]);
    const { nodes } = JSON.parse((await exported(world.custody))[entry]!);
    expect(nodes[0].content).not.toBe(nodes[1].content);
  });

  test("exports canonical, chained leaves whose tree is the one that the checkpoint signs", async () => {
    await grow(2100);
    const { note, verifierKey } = await world.custody.checkpoint();
    const leaves = await exported(world.custody);
    const entries = leaves.map((leaf) => JSON.parse(leaf));
    expect(entries.map(canonicalJson)).toEqual(leaves);
    expect(entries.map(({ previous }) => previous)).toEqual([
      "0".repeat(64),
      ...leaves.slice(0, -1).map((leaf) => treeHash([leaf]).toString("hex")),
    ]);
    expect(openNote(note, verifierKey)).toBe(
      `${entries[0].change.origin}\n${leaves.length}\n${treeHash(leaves).toString("base64")}\n`,
    );
  });

  test("proves inclusion and consistency, on both sides of a stored subtree's edge", async () => {
    await grow(520);
    await world.custody.checkpoint();
    const leaves = await exported(world.custody);
    const rootAt = (size) => treeHash(leaves.slice(0, size)).toString("hex");
    const root = rootAt(leaves.length);
    for (const index of [0, 1, 255, 256, 511, 512, leaves.length - 1]) {
      const included = await world.custody.ledger.prove({ entry: index });
      expect(included.leaf).toBe(leaves[index]);
      expect(verifyInclusion({ ...included, index, root })).toBe(true);
      expect(verifyInclusion({ ...included, index: index ^ 1, root })).toBe(false);
      const [oldSize, oldRoot] = [index + 1, rootAt(index + 1)];
      expect(verifyConsistency({ ...(await world.custody.ledger.prove({ oldSize })), oldSize, oldRoot, root })).toBe(
        true,
      );
    }
    await failsWith(world.custody.ledger.prove({ entry: leaves.length }), "invalid-input", "outside the tree");
  });

  test("never lets its time run backwards", async () => {
    world.clock.advance(-1);
    await grow(1);
    const [last, before] = (await world.custody.ledger.entries({ order: "newest", limit: 2 })).items.map((leaf) =>
      JSON.parse(leaf),
    );
    expect(last.time >= before.time).toBe(true);
  });

  test("is signed soon after a commit with no call, and on close", async () => {
    const unsigned = async () => (await world.custody.status({ scope: world.scope })).ledger.unsigned;
    await grow(1);
    await expect.poll(unsigned, { timeout: 30_000 }).toBe(0);
    await grow(1);
    await world.restart();
    expect(await unsigned()).toBe(0);
  });
});

test("verify takes an old checkpoint as people save it, and refuses another store's", async () => {
  const [custody, other] = [await openNew("sqlite"), await openNew("sqlite")];
  const kept = await custody.checkpoint();
  await custody.conversation({ id: "c", scope: "s" }).witness(user("Later."));
  for (const against of [kept.note, `\ufeff${kept.note.replaceAll("\n", "\r\n")}`, JSON.stringify(kept)]) {
    expect((await custody.verify({ against })).problem).toBeNull();
  }
  expect((await other.verify({ against: kept.note })).ok).toBe(false);
  expect((await other.verify({ verifierKey: kept.verifierKey })).ok).toBe(false);
  await failsWith(custody.verify({ against: "nonsense" }), "invalid-input", "not a checkpoint");
});

test("a rotated key signs from then on, old checkpoints still verify, and the old key cannot write", async () => {
  const [store, first, second] = [newStore(), generateSigningKey(), generateSigningKey()];
  const before = await open({ ...store, signingKey: first });
  const old = await before.checkpoint();
  await before.close();
  await failsWith(openCustody({ ...store, signingKey: second }), "signing-key");
  await (await open({ ...store, signingKey: `${second},${first}` })).close();
  const after = await open({ ...store, signingKey: second });
  expect((await after.checkpoint()).verifierKey).not.toBe(old.verifierKey);
  expect((await after.verify({ against: old.note, verifierKey: old.verifierKey })).problem).toBeNull();
  await failsWith(openCustody({ ...store, signingKey: first }), "signing-key");
});
