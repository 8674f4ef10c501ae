import type { Hit, Matched, MemoryRecord } from "../../api/memories.js";
import { classesOf } from "../../core/basis.js";
import { parseCitations, quotesOf } from "../../core/citations.js";
import { formatId } from "../../core/ids.js";
import { decodeMetadata } from "../../core/metadata.js";
import { expiryOf, isProvisional } from "../../core/provisional.js";
import type { Span } from "../../core/text/fold.js";
import { withPassage } from "../../core/text/passage.js";
import { isoTime } from "../../core/time.js";
import { isQuote } from "../../core/vocabulary.js";
import type { FullMemory } from "../../store/queries/memories.js";

/** A memory that a recall returns. */
export interface Found extends FullMemory {
  outdated?: boolean;
  matched?: Matched;
  /** Of a long one that matched by meaning, the nearest part. */
  part?: number;
  passage?: Span;
}

function common(memory: FullMemory): Hit {
  const hit: Hit = {
    id: formatId("mem", memory.id),
    content: memory.content ?? "",
    excerpt: memory.excerpt ?? memory.content ?? "",
    authority: memory.authority,
    origin: memory.origin,
    source: isQuote(memory.origin) ? memory.source : "model",
    basis: classesOf(memory.basis),
    at: isoTime(memory.said_at ?? memory.seen),
    scope: memory.scope,
  };
  if (memory.said_at === null) hit.undated = true;
  const expires = expiryOf(memory);
  if (expires !== null) hit.expires = isoTime(expires);
  if (memory.fact !== null && memory.fact !== memory.id) hit.repeats = formatId("mem", memory.fact);
  if (memory.standing === 1) hit.standing = true;
  if (memory.metadata !== null) hit.metadata = decodeMetadata(memory.metadata);
  return hit;
}

export function toHit(memory: Found): Hit {
  const hit = common(memory);
  // A key is the model's own text, even on a quote.
  if (memory.key !== null && memory.key_is_trusted === 1) hit.key = memory.key;
  if (isProvisional(memory)) hit.unverified = memory.unverified ?? hit.basis;
  if (memory.outdated) hit.outdated = true;
  if (memory.matched) hit.matched = memory.matched;
  // Only a recall marks history. A block that is shown again must stay as it was.
  if (memory.matched && (memory.status === "superseded" || memory.status === "expired")) hit.status = memory.status;
  return memory.passage ? withPassage(hit, memory.passage) : hit;
}

export function toRecord(memory: FullMemory): MemoryRecord {
  return {
    ...common(memory),
    ...(memory.key !== null && { key: memory.key }),
    ...(memory.key !== null && memory.key_is_trusted === 0 && { untrustedKey: true }),
    status: memory.status,
    group: memory.source,
    sourceClass: memory.class,
    url: memory.url,
    user: memory.person,
    shared: memory.owner === "",
    agent: memory.agent,
    conversation: memory.name,
    review: memory.hold,
    rule: memory.rule,
    entry: memory.entry,
    ...(memory.evidence !== null && { evidence: quotesOf(parseCitations(memory.evidence)) }),
  };
}
