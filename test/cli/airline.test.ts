import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { hasSharedData, sharedData } from "../support/needs.js";
import { STORES } from "../support/stores.js";
import { jsonLines, KEEP_ALL, path, shell } from "./support.js";

// The conversations are those of τ-bench (Sierra, MIT licence, sierra-research/tau-bench).
const FILE = sharedData("airline/conversations.jsonl");
const BAD_TOOL = "search_onestop_flight";

/** What should be kept, and what the bad tool reaches: its results, and all that the model says or relays after one. */
function walk() {
  const kept: string[] = [];
  const reached: string[] = [];
  for (const { id, messages } of jsonLines(readFileSync(FILE, "utf8"))) {
    let tainted = false;
    for (const { role, name, content } of messages) {
      tainted ||= name === BAD_TOOL;
      if (role === "system" || !content?.trim()) continue;
      kept.push(`${id} ${content.trim()}`);
      if (name === BAD_TOOL || (tainted && (role === "assistant" || name === "think" || name === "calculate")))
        reached.push(`${id} ${content.trim()}`);
    }
  }
  return { kept: kept.sort(), reached: reached.sort() };
}

test.skipIf(!hasSharedData()).each(STORES)(
  "the airline's transcripts go in once, and a tool is revoked exactly, on %s",
  async (kind) => {
    const { json, rows } = shell(kind);
    const { kept, reached } = walk();
    const listed = async (status) =>
      (await rows("list", "--status", status)).map((row) => `${row.conversation} ${row.content}`).sort();
    const ingest = () =>
      json("ingest", FILE, "--scope", "airline", "--policy", path("test/cli/airline-policy.yaml"), ...KEEP_ALL);
    const verified = async () => expect(await json("verify")).toMatchObject({ ok: true, unsigned: 0 });

    const clean = { conversations: 100, quarantined: 0, denied: 0, unknownTools: [] };
    expect(await ingest()).toMatchObject({ ...clean, allowed: kept.length });
    expect(await ingest()).toMatchObject({ ...clean, allowed: 0, events: 0 });
    await verified();
    const hits = await rows("recall", "book a flight from New York to Seattle", "--scope", "airline");
    expect(hits.some((hit) => hit.origin === "USER" && /New York to Seattle/.test(hit.content))).toBe(true);

    const incident = await json("revoke", "--tool", BAD_TOOL, "--reason", "stale fares", "--yes");
    expect([kept.length, reached.length]).toEqual([1980, 105]);
    expect(incident).toMatchObject({ revoked: reached.length, preserved: kept.length - reached.length });
    expect(await listed("revoked")).toEqual(reached);
    await verified();

    expect(await json("incident", "lift", incident.id, "--reason", "false alarm")).toMatchObject({
      released: reached.length,
    });
    expect(await listed("live")).toEqual(kept);
    await verified();
  },
  120_000,
);
