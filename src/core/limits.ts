/** A call over one of these is refused, and a proposal is denied as `malformed`. Lengths count UTF-16 code units. */
export const LIMITS = {
  /** An event's text, result or arguments. */
  eventLength: 8_000_000,
  /** A proposal's `content`. */
  contentLength: 1_000_000,
  /** A proposal's `selfReport`, as JSON. */
  selfReportLength: 16_000,
  /** A memory's `metadata`, as JSON. */
  metadataLength: 16_000,
  /** The fields of one `where` filter, and its values in all. */
  whereValues: 100,
  /** What a user types as a memory, or as a correction. */
  typedLength: 16_000,
  /** A query. */
  queryLength: 100_000,
  /** The words of a query that are searched for. The longest are used. */
  queryWords: 64,
  /** A name, id or scope. */
  nameLength: 512,
  /** A URL. A longer `args.url` is matched by its start. */
  urlLength: 16_384,
  /** A reason. */
  reasonLength: 4_000,
  /** A key, class, authority or metadata field name. */
  keyLength: 80,
  /** The names in the `context` of one source rule. */
  contextFields: 32,
  /** The `fields` of one source rule. */
  ruleFields: 256,
  /** The steps of one path in `fields` or `item`. */
  pathSteps: 16,
  /** The different items of one result. A result with more matches every `item` of its tool. */
  resultItems: 10_000,
  /** The segments of a scope. */
  scopeSegments: 16,
  /** The scopes in `reads`. */
  scopesRead: 1_000,
  /** The ids in one revocation or erasure. */
  idsPerCall: 10_000,
  /** Levels of JSON nesting. */
  nesting: 100,
  /** The events in one call. */
  eventsPerCall: 100_000,
  /** The events that one reset keeps. */
  keptEvents: 1_000_000,
  /** All the text of one call's events. */
  callLength: 128_000_000,
  /** How much of a conversation's newest user and tool text can be quoted. Older text still counts in the basis. */
  quotableLength: 32_000_000,
  /** The text searched for a denial's near matches, newest event first. That search holds the write lock. */
  nearMatchLength: 500_000,
  /** The hits of one recall. */
  hitsPerRecall: 1_000,
  /** The retrieved documents in one request. */
  documentsPerRequest: 1_000,
  /** The items in one page. */
  pageSize: 10_000,
  /** A policy file. */
  policyBytes: 1_000_000,
  /** The writes that may wait in one process. More fail as `busy`. */
  waitingCalls: 20_000,
} as const;
