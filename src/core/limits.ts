/** Past any of these a call is refused at once. Lengths count UTF-16 code units. */
export const LIMITS = {
  eventLength: 8_000_000,
  contentLength: 1_000_000,
  selfReportLength: 16_000,
  /** As JSON. */
  metadataLength: 16_000,
  /** The fields of one filter on metadata, and its values in all. */
  whereValues: 100,
  /** What a user types as a memory, or as a correction. */
  typedLength: 16_000,
  queryLength: 100_000,
  nameLength: 512,
  urlLength: 16_384,
  reasonLength: 4_000,
  keyLength: 80,
  contextFields: 32,
  /** The `fields` of one source rule, and the steps of each path. */
  ruleFields: 256,
  pathSteps: 16,
  /** The different items of one result. With more, it matches every `item` of its tool. */
  resultItems: 10_000,
  scopeSegments: 16,
  nesting: 100,
  eventsPerCall: 100_000,
  keptEvents: 1_000_000,
  /** All the text of one call's events. */
  callLength: 128_000_000,
  /** How much of a conversation's newest user and tool text can be quoted. Older text still counts in the basis. */
  quotableLength: 32_000_000,
  hitsPerRecall: 1_000,
  documentsPerRequest: 1_000,
  pageSize: 10_000,
  policyBytes: 1_000_000,
  waitingCalls: 20_000,
} as const;
