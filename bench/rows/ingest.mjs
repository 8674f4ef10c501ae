import { writeFileSync } from "node:fs";
import { POLICY } from "../fleet.mjs";
import { textSource } from "../text.mjs";
import { and, short, takeTurns, timeRow } from "../timing.mjs";
import { COMMAND, runNode } from "../workshop.mjs";

export function writeTranscripts(file, count, seed) {
  const text = textSource(seed);
  const turn = (id) => [
    { role: "user", content: text.sentence() },
    {
      role: "assistant",
      tool_calls: [{ id, type: "function", function: { name: "crm", arguments: `{"id":${text.whole(1e6)}}` } }],
    },
    { role: "tool", tool_call_id: id, content: JSON.stringify({ status: "open", note: text.sentence() }) },
    { role: "assistant", content: text.sentence() },
  ];
  const line = (_, index) =>
    JSON.stringify({ id: `t-${index}`, user: `u-${index % 500}`, messages: ["a", "b", "c"].flatMap(turn) });
  writeFileSync(file, Array.from({ length: count }, line).join("\n"));
  return file;
}

export async function* rows(shop) {
  const policy = shop.path("policy");
  writeFileSync(policy, JSON.stringify(POLICY));
  const conversations = Math.max(100, shop.size / 250);
  const peaks = new Map();
  const ingesting = (count) => {
    const file = writeTranscripts(shop.path("transcripts"), count, shop.seed);
    return () => {
      const run = runNode([
        COMMAND,
        "ingest",
        file,
        "--scope",
        "acme",
        "--keep",
        "user,tool",
        "--policy",
        policy,
        "--store",
        shop.path("store"),
      ]);
      peaks.set(count, run.megabytes);
      return run.ms;
    };
  };
  const times = await takeTurns(1, ingesting(10 * conversations), ingesting(conversations));
  const [more, fewer] = [peaks.get(10 * conversations), peaks.get(conversations)];
  const row = timeRow(`\`ingest\`, ${short(120 * conversations)} messages`, "itself with a tenth", times, 11);
  yield and(row, `${short(more)} MB against ${short(fewer)} MB`, "flat memory", more < 1.5 * fewer);
}
