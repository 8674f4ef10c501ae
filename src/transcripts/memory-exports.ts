import type { Fields } from "../core/objects.js";
import type { ExportedMemory } from "./exported-memory.js";
import { exportedUser, isOwnRecord, readOwnRecord } from "./formats/custody-export.js";
import { MEM0_DEFAULT_PAGE, readMem0Record } from "./formats/mem0.js";
import { readJsonValues, untilUnreadable } from "./json-source.js";
import { unpacked } from "./packed.js";
import { type Located, locateAll, type Problem, problemOf } from "./places.js";
import { defined, expectFields, expectList, expectText, fieldsOf, invalid } from "./values.js";

export interface MemoryExport {
  /** Absent if the file holds no record. */
  format?: "custody" | "mcp-memory" | "mem0";
  records: ExportedMemory[];
  /** The places of records that have no text. */
  skipped: string[];
  /** Set when the file is one page of a longer export. `total` is the count that it gives for all pages. */
  page?: { total?: number };
  /** It has just as many records as mem0 gives by default, and no count that says they are all. */
  mayBeCut?: true;
  /** How many messages a user's export holds. They are not imported. */
  messages?: number;
  problems: Problem[];
}

const LISTS = ["results", "memories", "items", "entities", "relations"];
const hasText = (text: string): boolean => /\S/.test(text);

function entityTexts(entity: Fields): string[] {
  const name = expectText(entity.name, "name");
  const type = expectText(entity.entityType ?? "", "entityType");
  const subject = hasText(type) ? `${name} (${type})` : name;
  const observations = expectList(entity.observations, "observations").map((text) => expectText(text, "observations"));
  if (observations.length === 0) return [hasText(type) ? subject : ""];
  return observations.map((text) => (hasText(text) ? `${subject}: ${text}` : ""));
}

function readRecord(value: unknown, owner: string | undefined): [MemoryExport["format"], ExportedMemory[]] {
  const record = expectFields(value, "The record");
  if ("memory" in record) return ["mem0", [readMem0Record(record)]];
  if (isOwnRecord(record)) return ["custody", [readOwnRecord(record, owner)]];
  if ("relationType" in record || record.type === "relation") {
    const text = ["from", "relationType", "to"].map((field) => expectText(record[field], field)).join(" ");
    return ["mcp-memory", [{ text }]];
  }
  if ("observations" in record || record.type === "entity")
    return ["mcp-memory", entityTexts(record).map((text) => ({ text }))];
  throw invalid(
    'This is not a mem0 record (with "memory"), an entity or relation of an MCP memory server, or a memory that agent-custody exported. Give one of those exports.',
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

/** Reads the file of an MCP memory server, what mem0's `get_all` returned, or one of our own exports. */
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
  const add = ({ value, place }: Located, owner: string | undefined): void => {
    const [format, records] = readRecord(value, owner);
    read.format ??= format;
    if ((format === "custody") !== (read.format === "custody"))
      throw invalid("The file mixes agent-custody's records with another store's. Import each kind from its own file.");
    for (const record of records) {
      if (hasText(record.text) || record.provenance?.status === "erased") read.records.push(record);
      else read.skipped.push(place);
    }
  };
  let total: number | undefined;
  let linksToPages = false;
  let hasFullPage = false;
  for await (const found of untilUnreadable(readJsonValues(unpacked(input), options.name), options.name)) {
    if ("problem" in found) {
      read.problems.push(found.problem);
      continue;
    }
    const { count, next, previous, messages } = fieldsOf(found.value);
    if (typeof count === "number") total = count;
    linksToPages ||= Boolean(next ?? previous);
    guarded(found.place, () => {
      const owner = exportedUser(fieldsOf(found.value));
      const items = unwrap(found);
      for (const item of items) guarded(item.place, () => add(item, owner));
      if (owner !== undefined) read.messages = (read.messages ?? 0) + expectList(messages, "messages").length;
      hasFullPage ||= items.length === MEM0_DEFAULT_PAGE;
    });
  }
  const held = read.records.length + read.skipped.length + read.problems.length;
  if (total === undefined ? linksToPages : total > held) read.page = defined({ total });
  else if (read.format === "mem0" && total === undefined && (hasFullPage || held === MEM0_DEFAULT_PAGE))
    read.mayBeCut = true;
  if (held === 0)
    read.problems.push({ place: options.name, message: "It holds no memories. Check that it is the right file." });
  return read;
}
