import { randomBytes } from "node:crypto";
import { once as onceEmitted } from "node:events";
import { createServer } from "node:http";
import { context, metrics, propagation, trace } from "@opentelemetry/api";
import { NodeTracerProvider } from "@opentelemetry/sdk-trace-node";
import { allowed, inFlight } from "../fleet.mjs";
import { median, short } from "../timing.mjs";
import { checked, someFound, typical } from "./stopwatch.mjs";

const DAY = 86_400_000;
const EVENTS = 100;

/** Holds `count` notes for review, sixteen in each scope, as of four days ago. */
async function addAgeingNotes(shop, options, text, count) {
  const custody = await shop.open({ ...options, clock: () => Date.now() - 4 * DAY });
  await inFlight(64, Math.ceil(count / 16), async (i) => {
    const chat = custody.conversation({ id: `ageing-${i}`, scope: `acme/queue-${i}` });
    await chat.witness({ kind: "tool", tool: "web_search", result: text.sentence() });
    const holding = () =>
      checked(chat.remember({ content: text.sentence() }), ({ verdict }) => verdict === "QUARANTINE");
    await Promise.all(Array.from({ length: 16 }, holding));
  });
  await custody.close();
}

/** The time from one event's arrival at a webhook on loopback to the next one's, when many are due. */
async function webhookPace(shop, custody, options) {
  const arrivals = [];
  const receiver = createServer((request, response) => {
    request.resume();
    response.end();
    if (arrivals.push(performance.now()) === EVENTS) receiver.emit("received");
  });
  await onceEmitted(receiver.listen(0, "127.0.0.1"), "listening");
  shop.later(() => receiver.close());
  const flags = ["--webhook", `http://127.0.0.1:${receiver.address().port}/`];
  const secret = `whsec_${randomBytes(32).toString("base64")}`;
  await shop.serveBeside(custody, options, flags, { CUSTODY_WEBHOOK_SECRET: secret });
  const received = onceEmitted(receiver, "received");
  await inFlight(EVENTS, EVENTS, (i) => custody.revoke({ tool: `tool-${i}`, reason: "survey" }));
  await received;
  const gaps = arrivals.slice(1).map((time, i) => time - arrivals[i]);
  return median(gaps);
}

async function* telemetry(custody, text) {
  const chat = (i) => custody.conversation({ id: `traced-${i}`, scope: "acme/traced" });
  const remembering = () => typical(300, () => allowed(chat(text.whole(1e6)).remember({ content: text.sentence() })));
  await remembering();
  yield ["remember, with no OpenTelemetry SDK", await remembering()];
  new NodeTracerProvider().register();
  yield ["remember, with an SDK that records its span", await remembering()];
  for (const api of [trace, metrics, context, propagation]) api.disable();
}

/** Alerts and telemetry, in milliseconds. `newStore` gives the options of an empty store. */
export async function* timeAlerts(shop, newStore, text, records) {
  const options = await newStore();
  const custody = await shop.open(options);
  yield* telemetry(custody, text);
  yield ["list the alerts of a small store", await typical(20, () => custody.alerts.list())];
  yield [`deliver one of ${EVENTS} events to a webhook`, await webhookPace(shop, custody, options)];
  const busy = await newStore();
  await addAgeingNotes(shop, busy, text, records);
  const reader = await shop.open(busy);
  const name = `list the alerts, with ${short(records)} ageing notes in ${short(Math.ceil(records / 16))} scopes`;
  yield [name, await typical(5, () => someFound(reader.alerts.list()))];
}
