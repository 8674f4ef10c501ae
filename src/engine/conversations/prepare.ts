import type { EventInput } from "../../api/conversation.js";
import { canonicalJson } from "../../core/canonical.js";
import { jsonText } from "../../core/decode.js";
import { CustodyError } from "../../core/errors.js";
import { idNumber } from "../../core/ids.js";
import { LIMITS } from "../../core/limits.js";
import type { Mark } from "../../core/lineage.js";
import { resultUrl } from "../../core/result-url.js";
import { isBareMarkup, type Span, withoutSpans } from "../../core/text/documents.js";
import { maskCredentials } from "../../core/text/mask.js";
import { withoutPrivate } from "../../core/text/private.js";
import { safeText } from "../../core/text/safe-text.js";
import { isoTime, parseTime } from "../../core/time.js";
import { keptUrl } from "../../core/urls.js";
import type { Session } from "../../store/session.js";
import { type ConversationRef, relativeDigest } from "./conversation-ref.js";
import type { EventDraft } from "./events.js";
import { fingerprintText } from "./private-words.js";
import { readUserMessage } from "./user-message.js";

/** An event that has been checked, masked and digested, so that little is left to do under the lock. */
export interface Prepared extends EventDraft {
  text: string;
  marks: Mark[];
  /** Whether `text` is our own JSON of a result that was not a string. */
  structured?: boolean;
  /** Whether `final_url` was read from the result, which the page may have written itself. */
  selfReportedUrl?: boolean;
  /** For a recall: the memory that each hit names, if it names one. */
  recalled?: (number | undefined)[];
  /** The digest of the sub-agent whose answer it is. */
  subagent?: string;
  /** For a user's message that holds text which nobody typed: the events to witness ahead of it. */
  ahead?: Prepared[];
  /** The `contentKey` of a message of which this event is only a part. */
  wholeKey?: string;
  /** For a reply: the tools that it calls. */
  called?: string[];
  /** For model text: the context that produced it, where the host says. */
  origin?: { context: string | null } | "unseen";
  shown?: boolean;
  /** For a user's message: it is from an earlier turn. */
  earlier?: boolean;
}

const CLOCK_SKEW = 5 * 60_000;

function safeUrl(url: unknown, field: string): string | null {
  const kept = keptUrl(typeof url === "string" ? withoutPrivate(url) : url);
  if (kept === null && field === "finalUrl" && url !== undefined) {
    throw new CustodyError("invalid-input", "finalUrl must be a whole URL, such as https://example.com/page.");
  }
  return kept && maskCredentials(kept);
}

function pastTime(at: EventInput["at"], now: number): number | null | undefined {
  if (at === null || at === undefined) return at;
  const time = parseTime(at, "at", now);
  if (time <= now + CLOCK_SKEW) return Math.min(time, now);
  throw new CustodyError(
    "invalid-input",
    `at: ${isoTime(time)} is in the future. Give a past time, or leave it out for now.`,
  );
}

export function resultText(tool: string, result: unknown): string {
  if (typeof result !== "string") return jsonText(result, `The result of ${tool}`, LIMITS.eventLength);
  if (result.length <= LIMITS.eventLength) return result;
  throw new CustodyError(
    "limit-exceeded",
    `The result of ${tool} is over ${LIMITS.eventLength} characters. Witness only what the model is shown.`,
  );
}

function prepareTool(session: Session, chat: ConversationRef, event: EventInput & { kind: "tool" }): Prepared {
  const { tool, args, result = "" } = event;
  const text = safeText(resultText(tool, result));
  const asked = (args as { url?: unknown } | null | undefined)?.url;
  const reported = event.finalUrl !== undefined || event.relay ? undefined : resultUrl(result, keptUrl(asked));
  return {
    kind: "tool",
    tool,
    text,
    args: args === undefined ? null : safeText(jsonText(args, `The args of ${tool}`, LIMITS.eventLength)),
    url: safeUrl(asked, "url"),
    final_url: safeUrl(event.finalUrl ?? reported, "finalUrl"),
    selfReportedUrl: reported !== undefined,
    structured: typeof result !== "string",
    revision: event.revision ?? null,
    marks: (["attached", "error", "operation", "relay", "stateless", "unverified"] as const).filter(
      (mark) => event[mark],
    ),
    subagent: event.subagent && relativeDigest(session, chat, event.subagent),
  };
}

/** The event is what the person typed, or the message's last part if they typed nothing. */
function prepareUser(
  session: Session,
  chat: ConversationRef,
  text: string,
  isNeutral?: (text: string) => boolean,
): Prepared {
  const { typed, privatePassages, others } = readUserMessage(text, chat.userTags, isNeutral);
  const own: Prepared = {
    kind: "user",
    text: safeText(typed),
    args: fingerprintText(chat, privatePassages),
    marks: [],
  };
  if (others.length === 0) return own;
  const ahead = others.map((event) => prepareContent(session, chat, event));
  const last = typed === "" ? (ahead.pop() as Prepared) : own;
  for (const part of ahead) part.marks.push("part");
  return { ...last, ahead, wholeKey: contentKey({ kind: "user", text: safeText(text), marks: [] }) };
}

function requireSpansIn(text: unknown, spans: readonly Span[]): asserts text is string {
  const length = typeof text === "string" ? text.length : -1;
  const fits = ({ start, end }: Span, i: number): boolean =>
    (spans[i - 1]?.end ?? 0) <= start && start < end && end <= length;
  if (length >= 0 && spans.every(fits)) return;
  throw new CustodyError(
    "invalid-input",
    "documents: give spans that lie in the event's text, in order, and do not overlap.",
  );
}

/** Its digest is that of the plain message, since a host lists the documents once and resends the message ever after. */
function prepareWithDocuments(
  session: Session,
  chat: ConversationRef,
  event: EventInput & { kind: "user" | "tool" },
): Prepared {
  const { documents = [], ...plain } = event;
  const text = plain.kind === "user" ? plain.text : plain.result;
  requireSpansIn(text, documents);
  const labels = documents.flatMap(({ source, url }) => (url ? [source, url] : source));
  const isNeutral = (part: string): boolean => isBareMarkup(part, labels);

  function prepareRest(rest: string): Prepared {
    if (plain.kind === "user" && !plain.unverified) return prepareUser(session, chat, rest, isNeutral);
    if (isNeutral(rest)) return prepareContent(session, chat, { kind: "system", text: rest });
    if (plain.kind === "tool") return prepareTool(session, chat, { ...plain, result: rest });
    return prepareTool(session, chat, { kind: "tool", tool: "injected-text", result: rest, unverified: true });
  }

  const results = documents.map(({ source, url, start, end }) => {
    const args = url === undefined ? undefined : { url };
    const result = prepareTool(session, chat, { kind: "tool", tool: source, args, result: text.slice(start, end) });
    result.marks.push("part", `span:${start}:${end}`);
    return result;
  });
  const rest = prepareRest(withoutSpans(text, documents).trim());
  const asResent = plain.kind === "user" ? prepareUser(session, chat, text) : prepareTool(session, chat, plain);
  return { ...rest, ahead: [...results, ...(rest.ahead ?? [])], wholeKey: contentKey(asResent) };
}

function prepareContent(session: Session, chat: ConversationRef, event: EventInput): Prepared {
  if (event.kind === "tool" && event.documents) return prepareWithDocuments(session, chat, event);
  if (event.kind === "user" && !chat.caller && (event.documents || event.unverified)) {
    return prepareWithDocuments(session, chat, event);
  }
  switch (event.kind) {
    case "tool":
      return prepareTool(session, chat, event);
    case "recall": {
      const recalled = event.hits.map(({ id }) => idNumber(id, "mem"));
      return { kind: "recall", text: recalled.map((id) => id ?? "?").join(","), marks: [], recalled };
    }
    case "model": {
      const args = event.calls?.length ? safeText(jsonText(event.calls, "calls", LIMITS.eventLength)) : null;
      const called = event.calls?.map(({ tool }) => tool) ?? [];
      const stated = event.context === undefined ? undefined : { context: event.context };
      return {
        kind: "model",
        text: safeText(event.text ?? ""),
        args,
        marks: called.map(() => "call"),
        called,
        origin: event.unverified ? "unseen" : stated,
        prefix: event.prefix,
      };
    }
    default:
      // A sub-agent's prompt is its caller's model text, whatever it holds.
      if (event.kind === "user" && !chat.caller) return prepareUser(session, chat, event.text);
      return { kind: event.kind, text: safeText(event.text), marks: [] };
  }
}

/** Tools that save a transcript again often reorder the keys of its objects. */
const inKeyOrder = (json: string): string => canonicalJson(JSON.parse(json));

/** What two events must share, besides the host's id, to be the same event. */
export const contentKey = ({ kind, tool, args, text, structured, wholeKey }: Prepared): string =>
  wholeKey ?? `${kind}\n${tool ?? ""}\n${args ? inKeyOrder(args) : ""}\n${structured ? inKeyOrder(text) : text}`;

const lengthOf = (...values: unknown[]): number =>
  values.reduce((sum: number, value) => sum + (typeof value === "string" ? value.length : 0), 0);

function requireRoom(length: number): void {
  if (length <= LIMITS.callLength) return;
  throw new CustodyError(
    "limit-exceeded",
    `The events hold over ${LIMITS.callLength} characters in all. Split them into several calls.`,
  );
}

/** Maps the steps of one call, within the limit on their total length. */
export function prepareAll<Step extends object, Ready extends object>(
  steps: readonly Step[],
  prepare: (step: Step) => Ready,
): Ready[] {
  type Texts = { text?: unknown; result?: unknown; args?: unknown; proposal?: { content?: unknown } | null };
  const weigh = ({ text, result, args, proposal }: Texts): number => lengthOf(text, result, args, proposal?.content);
  // Plain text is refused before any work. The length of the rest is known only once it is JSON.
  requireRoom(steps.reduce((sum, step) => sum + weigh(step), 0));
  let total = 0;
  return steps.map((step) => {
    const ready = prepare(step);
    total += weigh(ready);
    requireRoom(total);
    return ready;
  });
}

export function prepareEvent(session: Session, chat: ConversationRef, event: EventInput): Prepared {
  const prepared = prepareContent(session, chat, event);
  prepared.at = pastTime(event.at, session.store.clock());
  prepared.shown = event.shown;
  prepared.earlier = event.kind === "user" && event.earlier && !chat.caller;
  prepared.learn = chat.learn && !chat.caller;
  prepared.agent = event.agent ?? chat.agent ?? null;
  for (const part of prepared.ahead ?? []) Object.assign(part, { at: prepared.at, agent: prepared.agent });
  prepared.event_digest = event.id === undefined ? null : session.store.digest(`${event.id}\n${contentKey(prepared)}`);
  return prepared;
}
