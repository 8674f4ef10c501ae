import { addToGroup } from "../../core/groups.js";
import { isCopy, type Keyed, saysMore } from "../../core/redaction.js";
import { parseRemnant } from "../../core/remnant.js";
import type { Reader } from "../../store/database.js";
import { readErasedCopies, readWithDigests, type Writer } from "../../store/queries/copies.js";
import { type PlacedNode, readNodes } from "../../store/queries/lineage.js";
import { type FullMemory, readMemories } from "../../store/queries/memories.js";

export const wordsOf = ({ content, excerpt, key }: FullMemory): Keyed => ({
  content: content ?? "",
  excerpt: excerpt ?? content ?? "",
  key,
});

const digestsOf = (memory: FullMemory): string[] =>
  [memory.digest, memory.excerpt_digest].filter((each) => each !== null);

function byWriter(nodes: readonly PlacedNode[]): [Writer, number[]][] {
  const groups = new Map<string, PlacedNode[]>();
  for (const node of nodes) if (node.kind === "memory") addToGroup(groups, `${node.scope}\n${node.owner}`, node);
  return [...groups.values()].map((group) => [group[0] as PlacedNode, group.map(({ id }) => id)]);
}

/** Memories with the same text and key, which need to be compared with others only once. */
interface Wording {
  memory: FullMemory;
  ids: number[];
}

interface Comparison {
  /** For each wording among the given memories: its ids, and all its copies, which include it. */
  groups: { given: Wording; copies: Wording[] }[];
  /** The memories that show the same content as a given one, whether or not they were quoted for the same fact. */
  sameContent: number[];
}

async function compare(reader: Reader, writer: Writer, ids: readonly number[]): Promise<Comparison> {
  const given = new Set(ids);
  const digests = [...new Set((await readMemories(reader, ids)).flatMap(digestsOf))];
  const wordings = new Map<string, Wording>();
  for (const memory of await readMemories(reader, await readWithDigests(reader, writer, digests))) {
    const identity = JSON.stringify([memory.digest, memory.excerpt_digest, memory.key]);
    const wording = wordings.get(identity) ?? { memory, ids: [] };
    wording.ids.push(memory.id);
    wordings.set(identity, wording);
  }
  const byDigest = new Map<string, Wording[]>();
  for (const wording of wordings.values())
    for (const digest of digestsOf(wording.memory)) addToGroup(byDigest, digest, wording);
  const wanted = [...wordings.values()].filter((wording) => wording.ids.some((id) => given.has(id)));
  const contents = new Set(wanted.map(({ memory }) => memory.digest));
  return {
    groups: wanted.map(({ memory, ids: alike }) => ({
      given: { memory, ids: alike.filter((id) => given.has(id)) },
      copies: [...new Set(digestsOf(memory).flatMap((digest) => byDigest.get(digest) ?? []))].filter((other) =>
        isCopy(wordsOf(memory), wordsOf(other.memory)),
      ),
    })),
    sameContent: [...wordings.values()].flatMap(({ memory, ids: alike }) => (contents.has(memory.digest) ? alike : [])),
  };
}

/** An erased memory has no text to compare, so it is tied to its copies by the link that its erasure left. */
async function readLinks(reader: Reader, writer: Writer): Promise<Map<number, number[]>> {
  const links = new Map<number, number[]>();
  for (const [id, remnant] of await readErasedCopies(reader, writer)) {
    const { copyOf } = parseRemnant(remnant);
    if (copyOf === undefined) continue;
    addToGroup(links, id, copyOf);
    addToGroup(links, copyOf, id);
  }
  return links;
}

function linkedTo(links: ReadonlyMap<number, number[]>, ids: readonly number[]): number[] {
  const found = new Set(ids);
  for (const id of found) for (const other of links.get(id) ?? []) found.add(other);
  return [...found];
}

const idsIn = (wordings: readonly Wording[]): number[] => wordings.flatMap(({ ids }) => ids);

/** These records, with the equal memories that the same user wrote in the same scope. */
export async function withCopies(reader: Reader, ids: readonly number[]): Promise<number[]> {
  const found = [ids];
  for (const [writer, named] of byWriter(await readNodes(reader, ids))) {
    const links = await readLinks(reader, writer);
    const linked = linkedTo(links, named);
    const { groups } = await compare(reader, writer, linked);
    found.push(linkedTo(links, [...linked, ...groups.flatMap(({ copies }) => idsIn(copies))]));
  }
  return [...new Set(found.flat())];
}

/**
 * What an erasure of these records takes: they, their copies that say no more, and those erased with them before.
 * `sameContent` are the memories that show the same text as one of them, whatever they were quoted for.
 */
export async function copiesToErase(
  reader: Reader,
  ids: readonly number[],
): Promise<{ ids: number[]; sameContent: number[] }> {
  const found = [ids];
  const sameContent: number[][] = [];
  for (const [writer, named] of byWriter(await readNodes(reader, ids))) {
    const compared = await compare(reader, writer, named);
    for (const { given, copies } of compared.groups)
      found.push(idsIn(copies.filter(({ memory }) => !saysMore(wordsOf(memory), wordsOf(given.memory)))));
    const linked = await readMemories(reader, linkedTo(await readLinks(reader, writer), named));
    found.push(linked.flatMap(({ id, erased }) => (erased ? id : [])));
    sameContent.push(compared.sameContent);
  }
  return { ids: [...new Set(found.flat())], sameContent: sameContent.flat() };
}

/** For each of these memories that has a copy: one to stay linked to. It is one that survives, if any does. */
export async function linksFor(reader: Reader, erased: readonly number[]): Promise<Map<number, number>> {
  const isErased = new Set(erased);
  const links = new Map<number, number>();
  for (const [writer, ids] of byWriter(await readNodes(reader, erased))) {
    for (const { given, copies } of (await compare(reader, writer, ids)).groups) {
      const oldestFirst = idsIn(copies).sort((a, b) => a - b);
      const kept = oldestFirst.find((id) => !isErased.has(id)) ?? (oldestFirst[0] as number);
      for (const id of given.ids) if (id !== kept) links.set(id, kept);
    }
  }
  return links;
}
