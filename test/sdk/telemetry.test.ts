import { OpenTelemetry } from "@ai-sdk/otel";
import { metrics, SpanKind, SpanStatusCode, trace } from "@opentelemetry/api";
import { MeterProvider, MetricReader } from "@opentelemetry/sdk-metrics";
import { InMemorySpanExporter, NodeTracerProvider, SimpleSpanProcessor } from "@opentelemetry/sdk-trace-node";
import { registerTelemetry } from "ai";
import pg from "pg";
import { beforeEach, expect, onTestFinished, test, vi } from "vitest";
// The built package, whose own copy of the API must find the SDK that this file registers.
import { openCustody } from "../../dist/index.js";
import { connectCustody } from "../../dist/sdk/client/index.js";
import { aiSdk } from "../integrations/drivers/ai-sdk.js";
import { call, remember } from "../integrations/support.js";
import { serveNew } from "../server/support.js";
import { hasPostgres, newStore, POLICY } from "../support/stores.js";

class Reader extends MetricReader {
  protected async onForceFlush() {}
  protected async onShutdown() {}
}

const exporter = new InMemorySpanExporter();
const reader = new Reader();
new NodeTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }).register();
metrics.setGlobalMeterProvider(new MeterProvider({ readers: [reader] }));
beforeEach(() => exporter.reset());

const CHAT = { id: "secret-chat", scope: "acme/sales", user: "secret-user" };
const ours = () => exporter.getFinishedSpans().filter((span) => span.instrumentationScope.name === "agent-custody");
const parentOf = (span) =>
  exporter.getFinishedSpans().find((each) => each.spanContext().spanId === span.parentSpanContext?.spanId);
const lineOf = (span) => (span ? [...lineOf(parentOf(span)), span.name] : []);
const inSpan = (name, work) =>
  trace.getTracer("host").startActiveSpan(name, (span) => work().finally(() => span.end()));

async function closedLater(opening) {
  const custody = await opening;
  onTestFinished(() => custody.close());
  return custody;
}

test("our spans lie inside the AI SDK's trace, with verdicts and without text", async () => {
  registerTelemetry(new OpenTelemetry() as any);
  const custody = await closedLater(openCustody({ ...newStore(), policy: POLICY }));
  const agent = aiSdk(custody, { conversation: CHAT, tools: { secret_search: () => "A secret page." } });
  await agent.turn("Search for my secret.", [[call("secret_search")], [remember("A secret note.")]]);

  const [span] = ours().filter(({ name }) => name === "create_memory");
  expect(lineOf(span).join(" > ")).toMatch(/^invoke_agent .* > execute_tool remember > create_memory$/);
  expect(span.attributes).toEqual({
    "gen_ai.operation.name": "create_memory",
    "gen_ai.memory.record.id": expect.stringMatching(/^mem_/),
    "custody.call": "conversation.remember",
    "custody.side": "library",
    "custody.verdict": "QUARANTINE",
    "custody.rule": "untrusted-basis",
  });
  const witnessed = ours().filter(({ name }) => name === "custody conversation.witness");
  expect(new Set(witnessed.map((each) => lineOf(each)[0]))).toEqual(new Set([lineOf(span)[0]]));

  await expect(custody.why("secret")).rejects.toThrow(/secret/);
  expect(ours().at(-1)).toMatchObject({
    status: { code: SpanStatusCode.ERROR },
    attributes: { "error.type": "not-found" },
  });
  const [{ metrics: measured }] = (await reader.collect()).resourceMetrics.scopeMetrics.filter(
    ({ scope }) => scope.name === "agent-custody",
  );
  expect(measured.map(({ descriptor }) => descriptor.name)).toEqual(["custody.call.duration", "custody.decisions"]);
  expect(measured[1].dataPoints).toMatchObject([{ value: 1, attributes: { "custody.verdict": "QUARANTINE" } }]);
  const exported = ours().map(({ name, attributes, events, status }) => [name, attributes, events, status]);
  expect(JSON.stringify([exported, measured])).not.toMatch(/secret/i);
});

test("a trace goes on across HTTP, and calls in flight together keep their own", async () => {
  const { url, token } = await serveNew("sqlite", POLICY);
  const custody = await closedLater(connectCustody({ url, token }));
  const turn = (name) =>
    inSpan(name, async () => {
      const chat = custody.conversation({ ...CHAT, id: name, user: name });
      await chat.remember({ content: "Likes tea." });
      await chat.recall("tea");
    });
  await Promise.all(["a", "b"].map(turn));
  const served = ours().filter(({ kind, name }) => kind === SpanKind.SERVER && name.endsWith("_memory"));
  expect(served.map((span) => lineOf(span).join(" > ")).sort()).toEqual(
    ["a", "b"].flatMap((root) => ["create_memory", "search_memory"].map((name) => `${root} > ${name} > ${name}`)),
  );
  expect(served.map((span) => parentOf(span)?.kind)).toEqual(served.map(() => SpanKind.CLIENT));
  expect(served.at(-1)?.attributes["gen_ai.memory.record.count"]).toBe(1);
});

test.runIf(hasPostgres)("a shared commit, a mirror and an embedder work under no caller's span", async () => {
  const seen = { commit: new Set(), mirror: new Set(), embedder: new Set() };
  const note = (work) => seen[work].add((trace.getActiveSpan() as any)?.name);
  const mirror = { name: "copy", put: async () => void note("mirror"), delete: async () => {} };
  const embedder = { name: "e", embed: async (texts) => texts.map(() => note("embedder") && [1, 0]) };
  const options = { ...newStore("postgres"), policy: POLICY, mirrors: [mirror], embedder };
  const custody = await closedLater(inSpan("first request", () => openCustody(options)));
  // Where the driver's instrumentation would start its span.
  const { query } = pg.Client.prototype;
  const spy = vi.spyOn(pg.Client.prototype, "query").mockImplementation(function (this: any, ...args: any[]) {
    if (/\bCOMMIT\b/.test(args[0].text ?? args[0])) note("commit");
    return query.apply(this, args as any);
  });
  onTestFinished(() => spy.mockRestore());
  await Promise.all(
    ["a", "b"].map((id) => inSpan(id, () => custody.conversation({ id, scope: "acme" }).remember({ content: id }))),
  );
  const untraced = new Set([undefined]);
  await expect
    .poll(() => seen, { timeout: 10_000 })
    .toEqual({ commit: untraced, mirror: untraced, embedder: untraced });
  expect(ours().map((span) => lineOf(span).join(" > "))).toEqual(["a > create_memory", "b > create_memory"]);
});
