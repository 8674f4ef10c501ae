import { classesOf } from "../../core/basis.js";
import { untrustedIn } from "../../core/gate.js";
import type { Policy } from "../../core/policy.js";
import { isProvisional } from "../../core/provisional.js";
import { parseUrl } from "../../core/urls.js";
import type { Reader } from "../../store/database.js";
import type { FullMemory } from "../../store/queries/memories.js";
import { readResultsBehind } from "../../store/queries/provisional.js";

const SOURCES_SHOWN = 5;

/** From its lineage, since the `source` of own words is whichever one the model named. */
async function sourcesOf(reader: Reader, policy: Policy, note: FullMemory): Promise<string[]> {
  const untrusted = untrustedIn(note.basis, policy);
  const classes = untrusted.length > 0 ? untrusted : classesOf(note.basis);
  const results = await readResultsBehind(reader, note, classes);
  const sources = results.map(({ tool, url }) => [tool, parseUrl(url)?.origin].filter(Boolean).join(" "));
  const inherited = classes.filter((each) => !results.some((result) => result.class === each));
  return [...[...new Set(sources)].slice(0, SOURCES_SHOWN), ...inherited];
}

/** These memories, each provisional note with its sources. */
export async function withUnverifiedSources(
  reader: Reader,
  policy: Policy,
  memories: FullMemory[],
): Promise<FullMemory[]> {
  const marked: FullMemory[] = [];
  for (const memory of memories)
    marked.push(isProvisional(memory) ? { ...memory, unverified: await sourcesOf(reader, policy, memory) } : memory);
  return marked;
}
