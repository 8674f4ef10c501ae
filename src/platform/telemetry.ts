import { context, propagation, ROOT_CONTEXT, trace } from "@opentelemetry/api";

// The build bundles the API, so nobody need install it. Its copies in a process all meet in this one global.
const REGISTRY = Symbol.for("opentelemetry.js.api.1");

/** Whether the host has registered an OpenTelemetry SDK. It may do so at any time, so ask at each use. */
export const hasTelemetry = (): boolean => REGISTRY in globalThis;

/** Starts work that many callers share, or that outlives this one, outside the current caller's trace. */
export const outsideTrace = <T>(start: () => T): T => (hasTelemetry() ? context.with(ROOT_CONTEXT, start) : start());

/** The headers that carry the current trace to a server. */
export function traceHeaders(): Record<string, string> {
  const headers = {};
  propagation.inject(context.active(), headers);
  return headers;
}

/** Goes on in the trace that a request's headers name, unless HTTP instrumentation has already joined it. */
export function inTraceOf<T>(headers: object, proceed: () => T): T {
  if (!hasTelemetry()) return proceed();
  const active = context.active();
  const sent = propagation.extract(active, headers);
  const isJoined = trace.getSpanContext(active)?.traceId === trace.getSpanContext(sent)?.traceId;
  return context.with(isJoined ? active : sent, proceed);
}
