import type { Fields } from "../core/objects.js";
import { readJsonValues } from "./json-source.js";
import { type Located, locateAll, type Problem, problemOf } from "./places.js";
import { userOf } from "./speakers.js";
import { recordedTime } from "./timestamps.js";
import { defined, expectFields, expectList, expectText, fieldsOf, invalid } from "./values.js";

interface ExportedMemory {
  text: string;
  user?: string;
  /** It was learnt in one session, and so probably from one person. */
  ofSession?: boolean;
  /** Epoch milliseconds of its last change. */
  at?: number;
}

export interface MemoryExport {
  /** Absent if the file holds no record. */
  format?: "mcp-memory" | "mem0";
  records: ExportedMemory[];
  /** The places of records that have no text. */
  skipped: string[];
  /** Set when the file is one page of a longer export. `total` is the count that it gives for all pages. */
  page?: { total?: number };
  problems: Problem[];
}

const LISTS = ["results", "memories", "entities", "relations"];
const SESSION_FIELDS = ["run_id", "runId", "session_id", "sessionId"];
const hasText = (text: string): boolean => /\S/.test(text);

function entityTexts(entity: Fields): string[] {
  const name = expectText(entity.name, "name");
  const type = expectText(entity.entityType ?? "", "entityType");
  const subject = hasText(type) ? `${name} (${type})` : name;
  const observations = expectList(entity.observations, "observations").map((text) => expectText(text, "observations"));
  if (observations.length === 0) return [hasText(type) ? subject : ""];
  return observations.map((text) => (hasText(text) ? `${subject}: ${text}` : ""));
}

function readRecord(value: unknown): [MemoryExport["format"], ExportedMemory[]] {
  const record = expectFields(value, "The record");
  if ("memory" in record) {
    const field = record.updated_at
      ? "updated_at"
      : record.updatedAt
        ? "updatedAt"
        : record.createdAt
          ? "createdAt"
          : "created_at";
    const text = expectText(record.memory ?? "", "memory");
    const user = userOf(record);
    const ofSession = (!user && SESSION_FIELDS.some((each) => record[each])) || undefined;
    return ["mem0", [defined({ text, user, ofSession, at: recordedTime(record[field], field) })]];
  }
  if ("relationType" in record || record.type === "relation") {
    const text = ["from", "relationType", "to"].map((field) => expectText(record[field], field)).join(" ");
    return ["mcp-memory", [{ text }]];
  }
  if ("observations" in record || record.type === "entity")
    return ["mcp-memory", entityTexts(record).map((text) => ({ text }))];
  throw invalid(
    'This is no mem0 record (with "memory") and no entity or relation of an MCP memory server. Give one of those exports.',
  );
}

function unwrap({ value, place }: Located): Located[] {
  if (Array.isArray(value)) return locateAll(value, place);
  const holder = fieldsOf(value);
  // mem0's graph store adds `relations` of another shape, which its model drew from the same memories.
  const fields = LISTS.filter((field) => field in holder && !(field === "relations" && "results" in holder));
  if (fields.length === 0 || "memory" in holder) return [{ value, place }];
  return fields.flatMap((field) => locateAll(expectList(holder[field], field), place, `.${field}`));
}

/** Reads the file of an MCP memory server, or what mem0's `get_all` returned. */
export async function readMemoryExport(
  input: AsyncIterable<Uint8Array>,
  options: { name: string },
): Promise<MemoryExport> {
  const read: MemoryExport = { records: [], skipped: [], problems: [] };
  const guarded = (place: string, work: () => void): void => {
    try {
      work();
    } catch (error) {
      read.problems.push(problemOf(error, place).problem);
    }
  };
  const add = ({ value, place }: Located): void => {
    const [format, records] = readRecord(value);
    read.format ??= format;
    for (const record of records) {
      if (hasText(record.text)) read.records.push(record);
      else read.skipped.push(place);
    }
  };
  let total: number | undefined;
  let linksToPages = false;
  for await (const found of readJsonValues(input, options.name)) {
    if ("problem" in found) {
      read.problems.push(found.problem);
      continue;
    }
    const { count, next, previous } = fieldsOf(found.value);
    if (typeof count === "number") total = count;
    linksToPages ||= Boolean(next ?? previous);
    guarded(found.place, () => {
      for (const item of unwrap(found)) guarded(item.place, () => add(item));
    });
  }
  const held = read.records.length + read.skipped.length + read.problems.length;
  if (total === undefined ? linksToPages : total > held) read.page = defined({ total });
  if (held === 0)
    read.problems.push({ place: options.name, message: "It holds no memories. Check that it is the right file." });
  return read;
}
