import { bytesPerRecord } from "../survey/disk.mjs";
import { short } from "../timing.mjs";

const TARGET = 650;

export async function* rows(shop) {
  const bytes = new Map();
  for await (const [what, value] of bytesPerRecord(shop, "SQLite")) bytes.set(what, value);
  const [text, memory] = [bytes.get("bytes of text in each"), bytes.get("bytes for each memory")];
  yield {
    work: "bytes on disk for a memory, without its vector",
    baseline: "its text",
    figures: `${short(memory)} against ${short(text)}`,
    result: `${short(memory / text)}× the size`,
    target: `at most ${TARGET} bytes`,
    met: memory <= TARGET,
  };
}
