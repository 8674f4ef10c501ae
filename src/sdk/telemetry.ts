import {
  type Attributes,
  type Counter,
  type Histogram,
  type MeterProvider,
  metrics,
  type Span,
  SpanKind,
  SpanStatusCode,
  trace,
} from "@opentelemetry/api";
import { CustodyError } from "../core/errors.js";
import { idNumber } from "../core/ids.js";
import { isObject } from "../core/objects.js";
import { hasTelemetry } from "../platform/telemetry.js";

/** Where a call is measured. A call over HTTP is measured at both ends. */
export type Side = "library" | "client" | "server";

const SCOPE = "agent-custody";
const SPAN_KINDS = { library: SpanKind.INTERNAL, client: SpanKind.CLIENT, server: SpanKind.SERVER };
const SECONDS = [0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10];

/** The calls that the GenAI conventions have an operation for. */
const OPERATIONS: Record<string, string | undefined> = {
  "conversation.remember": "create_memory",
  "user.add": "create_memory",
  "user.correct": "update_memory",
  "conversation.recall": "search_memory",
  "memories.recall": "search_memory",
  "memories.erase": "delete_memory",
  "user.forget": "delete_memory",
  "user.erase": "delete_memory",
};

interface Instruments {
  provider: MeterProvider;
  durations: Histogram;
  decisions: Counter;
}

let made: Instruments | undefined;

/** Unlike a tracer, a meter does not follow a provider that is registered later. */
function instruments(): Instruments {
  const provider = metrics.getMeterProvider();
  if (made?.provider === provider) return made;
  const meter = provider.getMeter(SCOPE);
  made = {
    provider,
    durations: meter.createHistogram("custody.call.duration", {
      description: "Time to answer a call.",
      unit: "s",
      advice: { explicitBucketBoundaries: SECONDS },
    }),
    decisions: meter.createCounter("custody.decisions", { description: "Proposals decided.", unit: "{decision}" }),
  };
  return made;
}

/** Takes only ids, counts and words from fixed lists, so that no text and no user reaches a trace. */
function recordResult(span: Span, name: string, side: Side, result: unknown): void {
  if (Array.isArray(result) && OPERATIONS[name]) span.setAttribute("gen_ai.memory.record.count", result.length);
  if (!isObject(result)) return;
  const { id, verdict, rule, repeat, status } = result as { repeat?: boolean } & Record<string, string | undefined>;
  if (verdict !== undefined && OPERATIONS[name]) {
    const decision = { "custody.verdict": verdict, ...(rule && { "custody.rule": rule }) };
    span.setAttributes({ ...decision, "gen_ai.memory.record.id": id, "custody.repeat": repeat });
    instruments().decisions.add(1, { ...decision, "custody.side": side });
  } else if (typeof id === "string" && idNumber(id, "plan") !== undefined)
    span.setAttributes({ "custody.plan.id": id, "custody.plan.status": status });
}

function traced<T>(name: string, side: Side, send: () => Promise<T>): Promise<T> {
  const operation = OPERATIONS[name];
  const labels: Attributes = { "custody.call": name, "custody.side": side };
  const options = { kind: SPAN_KINDS[side], attributes: { ...labels, "gen_ai.operation.name": operation } };
  return trace.getTracer(SCOPE).startActiveSpan(operation ?? `custody ${name}`, options, async (span) => {
    const began = performance.now();
    try {
      const result = await send();
      recordResult(span, name, side, result);
      return result;
    } catch (error) {
      // An error's message may quote the request, so only its code is kept.
      labels["error.type"] = error instanceof CustodyError ? error.code : "_OTHER";
      span.setAttributes(labels).setStatus({ code: SpanStatusCode.ERROR });
      throw error;
    } finally {
      instruments().durations.record((performance.now() - began) / 1000, labels);
      span.end();
    }
  });
}

type Send = (name: never, input: never) => Promise<unknown>;

/** The same calls, each with a span and a measured duration if the host has an OpenTelemetry SDK. */
export function withTelemetry<Calls extends Send>(send: Calls, side: Side): Calls {
  const measured: Send = (name, input) =>
    hasTelemetry() ? traced(name, side, () => send(name, input)) : send(name, input);
  return measured as Calls;
}
