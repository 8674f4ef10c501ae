import { createHmac } from "node:crypto";
import type { AlertEvent } from "../api/alerts.js";
import { CustodyError, codeOf } from "../core/errors.js";
import type { AlertFeed } from "../engine/alerts/feed.js";
import { repeat } from "../platform/repeat.js";

export interface WebhookOptions {
  url: string;
  /** `whsec_` and base64. To rotate, give `NEW,CURRENT`: each message is then signed with both. */
  secret: string;
}

export interface Webhook {
  url: string;
  keys: Buffer[];
}

const ANSWER_TIME = 15_000;
const SECRET = /^whsec_([A-Za-z0-9+/]{32,88}={0,2})$/;

/** No message repeats the URL or the secret, since either would end up in a log. */
export function checkWebhook({ url, secret }: WebhookOptions): Webhook {
  const parsed = URL.canParse(url) ? new URL(url) : undefined;
  if (!parsed || !/^https?:$/.test(parsed.protocol) || parsed.username || parsed.password)
    throw new CustodyError("invalid-input", "The webhook must be an http or https URL, with no user or password.");
  const keys = secret.split(",").map((each) => SECRET.exec(each.trim())?.[1]);
  if (!keys.every((key) => key !== undefined))
    throw new CustodyError(
      "invalid-input",
      "A webhook needs a secret of 24 to 64 bytes, in CUSTODY_WEBHOOK_SECRET or the file that " +
        'CUSTODY_WEBHOOK_SECRET_FILE names. Make one with: echo "whsec_$(openssl rand -base64 32)"',
    );
  return { url: parsed.href, keys: keys.map((key) => Buffer.from(key, "base64")) };
}

/** One attempt, signed as Standard Webhooks says. Resolves with what went wrong, if anything did. */
async function post({ url, keys }: Webhook, body: string, stop: AbortSignal): Promise<string | undefined> {
  const { id } = JSON.parse(body) as AlertEvent;
  const timestamp = String(Math.floor(Date.now() / 1000));
  const signatures = keys.map((key) => createHmac("sha256", key).update(`${id}.${timestamp}.${body}`).digest("base64"));
  const headers = {
    "content-type": "application/json",
    "webhook-id": id,
    "webhook-timestamp": timestamp,
    "webhook-signature": signatures.map((signature) => `v1,${signature}`).join(" "),
  };
  // AbortSignal.any would leave a trace of each attempt on `stop`, which lasts as long as the server.
  const attempt = new AbortController();
  const abort = (): void => attempt.abort();
  const timer = setTimeout(abort, ANSWER_TIME);
  stop.addEventListener("abort", abort);
  try {
    const response = await fetch(url, { method: "POST", headers, body, redirect: "manual", signal: attempt.signal });
    await response.body?.cancel().catch(() => {});
    if (response.ok) return undefined;
    const isRedirect = response.status >= 300 && response.status < 400;
    return `it answered ${response.status}${isRedirect ? ", and redirects are not followed" : ""}`;
  } catch (error) {
    if (attempt.signal.aborted) return `it gave no answer in ${ANSWER_TIME / 1000} s`;
    return `it could not be reached (${codeOf((error as Error).cause) || "no connection"})`;
  } finally {
    clearTimeout(timer);
    stop.removeEventListener("abort", abort);
  }
}

/** Sends what is due after each pause, one event at a time and never under the store's lock. Returns the way to stop. */
export async function startSending(
  webhook: Webhook,
  alerts: AlertFeed,
  pause: number,
  report: (error: unknown) => void,
): Promise<() => Promise<void>> {
  const outbox = alerts.outbox(webhook.url);
  const stop = new AbortController();
  let sentUnrecorded: string | undefined;
  const reportFailure = (failure: string): void =>
    report(new CustodyError("store-unavailable", `The webhook did not accept an event: ${failure}.`));

  async function sendUnrecorded(): Promise<void> {
    const event = alerts.unrecorded();
    if (!event || event.id === sentUnrecorded) return;
    const failure = await post(webhook, JSON.stringify(event), stop.signal);
    if (failure === undefined) sentUnrecorded = event.id;
    else if (!stop.signal.aborted) reportFailure(failure);
  }

  async function sendDue(): Promise<void> {
    await sendUnrecorded();
    if (!alerts.isWritable()) return;
    await outbox.register();
    while (!stop.signal.aborted) {
      const claimed = await outbox.claim();
      if (!claimed) return;
      const failure = stop.signal.aborted ? "stopped" : await post(webhook, claimed.body, stop.signal);
      if (failure === undefined) await outbox.delivered(claimed);
      else if (stop.signal.aborted) await outbox.release(claimed);
      else {
        // A webhook that is down gets one attempt for each pause, however long its backlog.
        reportFailure(failure);
        return outbox.failed(claimed, failure);
      }
    }
  }

  if (alerts.isWritable()) await outbox.register();
  const stopRepeating = repeat(pause, () => sendDue().catch(report));
  return () => {
    stop.abort();
    return stopRepeating();
  };
}
