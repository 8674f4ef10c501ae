import { pipeline, Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import { CustodyError } from "../core/errors.js";
import { fieldsOf, invalid } from "./values.js";

type Bytes = AsyncIterable<Uint8Array>;

/** A small file can unpack to a thousand times its size. */
const MAX_UNPACKED_BYTES = 2 ** 30;

const GZIP = "\x1f\x8b";
const UNPACK = "Unpack it, and give the path of the result.";
/** The first bytes of the archives that we do not open, and what to do about each. */
const ARCHIVES: [signature: string, advice: string][] = [
  [
    "PK\x03\x04",
    "This is a zip archive. Unzip it, and give the path of the folder, or of the conversations.json of a data export.",
  ],
  ["\x28\xb5\x2f\xfd", `This is compressed with zstd. ${UNPACK}`],
  ["\xfd7zXZ", `This is compressed with xz. ${UNPACK}`],
  ["BZh", `This is compressed with bzip2. ${UNPACK}`],
];

/** The chunks that were read ahead, and then the rest. */
export async function* replayed(head: Uint8Array[], rest: AsyncIterator<Uint8Array>): AsyncGenerator<Uint8Array> {
  try {
    yield* head.splice(0);
    for (let next = await rest.next(); !next.done; next = await rest.next()) yield next.value;
  } finally {
    await rest.return?.();
  }
}

/** At least the first few bytes, one character for each, and the input as if they had not been read. */
export async function peek(input: Bytes): Promise<{ start: string; whole: Bytes }> {
  const rest = input[Symbol.asyncIterator]();
  const head: Uint8Array[] = [];
  let start = "";
  while (start.length < 8) {
    const next = await rest.next();
    if (next.done) break;
    head.push(next.value);
    start += Buffer.from(next.value.subarray(0, 512)).toString("latin1");
  }
  return { start, whole: replayed(head, rest) };
}

async function* gunzipped(input: Bytes, limit: number): AsyncGenerator<Uint8Array> {
  // A failure of any part reaches the loop below.
  const chunks = pipeline(Readable.from(input, { objectMode: false }), createGunzip({ chunkSize: 1 << 20 }), () => {});
  let bytes = 0;
  try {
    for await (const chunk of chunks) {
      bytes += chunk.length;
      if (bytes > limit)
        throw new CustodyError("limit-exceeded", `It unpacks to over ${limit / 2 ** 20} MiB. ${UNPACK}`);
      yield chunk;
    }
  } catch (error) {
    if (!String(fieldsOf(error).code).startsWith("Z_")) throw error;
    throw invalid("The gzip data is damaged or cut short. Copy or download the file again.");
  }
}

/** A file's bytes, unpacked if it is gzip. Its first bytes tell, since standard input has no name. */
export async function* unpacked(input: Bytes, limit = MAX_UNPACKED_BYTES): AsyncGenerator<Uint8Array> {
  const file = await peek(input);
  const { start, whole } = file.start.startsWith(GZIP) ? await peek(gunzipped(file.whole, limit)) : file;
  const isTar = /^ustar(?:\0| {2}\0)/.test(start.slice(257));
  const advice = isTar ? `This is a tar archive. ${UNPACK}` : ARCHIVES.find(([mark]) => start.startsWith(mark))?.[1];
  for await (const chunk of whole) {
    // Thrown inside the loop, so that the file is closed.
    if (advice) throw invalid(advice);
    yield chunk;
  }
}
