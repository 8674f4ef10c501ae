import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { readMemoryExport } from "../../src/transcripts/memory-exports.js";
import { unpacked } from "../../src/transcripts/packed.js";
import { readTranscripts } from "../../src/transcripts/read.js";
import { jsonLines, read, readOne, streamOf, user } from "./support.js";

function inChunks(input: string | Buffer, size: number) {
  const bytes = Buffer.from(input);
  const count = Math.ceil(bytes.length / size);
  return Readable.from(Array.from({ length: count }, (_, i) => bytes.subarray(i * size, (i + 1) * size)));
}

describe("a long list", () => {
  const text = 'é "],[{" \\'.repeat(20_000);
  const chats = Array.from({ length: 16 }, (_, id) => ({ id, messages: [user(text)] }));
  const list = JSON.stringify(chats);

  test.each([list, `\ufeff${JSON.stringify(chats, null, 2).replaceAll("\n", "\r\n")}\r\n`])(
    "is read wherever the chunks end, case %#",
    async (input) => {
      const { transcripts, problems } = await read(inChunks(input, 1009));
      expect(problems).toEqual([]);
      expect(transcripts.map(({ id, steps }) => [Number(id), steps[0].text === text])).toEqual(
        chats.map(({ id }) => [id, true]),
      );
    },
  );

  test("is yielded before it ends", async () => {
    async function* input() {
      yield Buffer.from(list.slice(0, -1));
      throw new Error("read too far");
    }
    expect((await readTranscripts(input(), { name: "f" }).next()).value).toHaveProperty("transcript");
  });

  test("loses only a bad item, and what was cut off", async () => {
    const { transcripts, problems } = await read(list.replace('"id":3', '"id":x').slice(0, -10));
    expect(transcripts).toHaveLength(14);
    expect(problems.map(({ place }) => place)).toEqual(["f $[3]", "f $[15]"]);
  });

  test("of messages is one conversation, and the lines after it keep their numbers", async () => {
    const { transcripts, problems } = await read(
      `${JSON.stringify(Array(16).fill(user(text)))}\n[]\n${jsonLines([7])}`,
    );
    expect(transcripts.map(({ steps }) => steps.length)).toEqual([16]);
    expect(problems.map(({ place }) => place)).toEqual(["f:3 $[0]"]);
  });
});

describe("packed files", () => {
  const packed = gzipSync(jsonLines(user("One"), user("Two")));

  test("gzip is unpacked, for transcripts and memory exports", async () => {
    expect((await readOne(inChunks(packed, 1))).steps).toHaveLength(2);
    const { records } = await readMemoryExport(streamOf(gzipSync('[{"memory":"Tea"}]')), { name: "f" });
    expect(records).toEqual([{ text: "Tea" }]);
  });

  test("unpacking stops at the limit", async () => {
    const large = streamOf(gzipSync(Buffer.alloc(2 ** 21, " ")));
    await expect(buffer(unpacked(large, 2 ** 20))).rejects.toMatchObject({ code: "limit-exceeded" });
  });

  test.each([
    [packed.subarray(0, -6), /cut short/],
    [Buffer.from("PK\x03\x04 and so on"), /Unzip it.*conversations\.json/],
    [gzipSync(`${"\0".repeat(257)}ustar\0`), /tar archive/],
  ])("case %# gives nothing, and says what to do", async (input, message) => {
    const { transcripts, problems } = await read(input);
    expect(transcripts).toEqual([]);
    expect(problems[0]).toEqual({ place: "f", message: expect.stringMatching(message) });
  });
});
