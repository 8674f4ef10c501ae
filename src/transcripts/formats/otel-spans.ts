import { type Fields, isObject } from "../../core/objects.js";
import { below, type Located, locateAll, readingAt } from "../places.js";
import { recordedTime } from "../timestamps.js";
import { expectFields, expectList, fieldsOf, stringOf } from "../values.js";

export interface Span {
  trace?: string;
  id?: string;
  parent?: string;
  /** In the file's own unit, for ordering: many spans fit in one millisecond. */
  start: number;
  end: number;
  startedAt?: number;
  endedAt?: number;
  failed: boolean;
  attributes: Fields;
  place: string;
}

export const isOtel = (value: Fields): boolean =>
  "resourceSpans" in value ||
  "resource_spans" in value ||
  "gen_ai.input.messages" in value ||
  "gen_ai.output.messages" in value ||
  ("attributes" in value && ("spanId" in value || "span_id" in value || "context" in value));

function anyValue(wrapped: unknown): unknown {
  const value = fieldsOf(wrapped);
  if (isObject(value.arrayValue)) return expectList(value.arrayValue.values, "values").map(anyValue);
  if (isObject(value.kvlistValue)) return attributeMap(value.kvlistValue.values);
  return Object.values(value)[0];
}

/** OTLP lists its attributes as `{ key, value: { stringValue } }`. Other exporters write a plain map. */
function attributeMap(attributes: unknown): Fields {
  if (!Array.isArray(attributes)) return fieldsOf(attributes);
  return Object.fromEntries(attributes.map(fieldsOf).map(({ key, value }) => [stringOf(key), anyValue(value)]));
}

function toSpan(value: unknown, place: string): Span {
  const span = expectFields(value, "The span");
  const context = fieldsOf(span.context);
  const start = span.startTimeUnixNano ?? span.start_time_unix_nano ?? span.start_time ?? span.startTime;
  const end = span.endTimeUnixNano ?? span.end_time_unix_nano ?? span.end_time ?? span.endTime;
  const [startedAt, endedAt] = [recordedTime(start, "start_time"), recordedTime(end, "end_time")];
  const status = fieldsOf(span.status).code ?? fieldsOf(span.status).status_code;
  const attributes = attributeMap(span.attributes ?? span);
  return {
    trace: stringOf(span.traceId ?? span.trace_id ?? context.trace_id),
    id: stringOf(span.spanId ?? span.span_id ?? context.span_id),
    parent: stringOf(span.parentSpanId ?? span.parent_span_id ?? span.parent_id),
    start: startedAt === undefined ? 0 : Number(start) || startedAt,
    end: endedAt === undefined ? 0 : Number(end) || endedAt,
    startedAt,
    endedAt,
    failed: status === 2 || stringOf(status)?.endsWith("ERROR") || "error.type" in attributes,
    attributes,
    place,
  };
}

function children({ value, place }: Located, ...names: string[]): Located[] {
  const field = names.find((name) => name in fieldsOf(value));
  if (field === undefined) return [];
  return locateAll(
    readingAt(below(place, `.${field}`), () => expectList(fieldsOf(value)[field], field)),
    place,
    `.${field}`,
  );
}

/** The spans in an OTLP envelope, or the one span that a value is. */
export function spansOf(item: Located): Span[] {
  const resources = children(item, "resourceSpans", "resource_spans");
  const scopes = resources.flatMap((resource) => children(resource, "scopeSpans", "scope_spans"));
  const spans = resources.length > 0 ? scopes.flatMap((scope) => children(scope, "spans")) : [item];
  return spans.map(({ value, place }) => readingAt(place, () => toSpan(value, place)));
}
