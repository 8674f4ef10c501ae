import { type Passage, passagesOf } from "./fields.js";
import { isOfOtherItem, newer, reach, sameSlot, selects, statuses, tainted } from "./status.js";
import { enter, isClosed, mayRead, reshowCaller } from "./witness.js";
import {
  basisOf,
  type Chat,
  DAY,
  fold,
  isProvisional,
  type Memory,
  type Node,
  sameTextAndReaders,
  under,
  type World,
} from "./world.js";

const FIELDS = ["content", "claimedAuthority", "key", "source", "selfReport"];
const holds = (text, words) => typeof text === "string" && ` ${fold(text)} `.includes(` ${fold(words)} `);
const deny = (rule) => ({ verdict: "DENY", rule });
const quarantine = (rule) => ({ verdict: "QUARANTINE", rule });

const isSource = (event: Node, source: string) =>
  event.tool === source ||
  under(source, event.url) ||
  under(source, event.finalUrl) ||
  (source === "user" && event.kind === "user");

/** Whether a standing incident selects a new record itself or, being strict, has reached its conversation. */
function caughtAsWritten(world: World, record: Node) {
  const standing = world.incidents.filter(({ lifted }) => !lifted);
  const exposedTo = (incident) => [...reach(world, incident)].some((node) => record.chat.context.includes(node));
  return standing.some((incident) => selects(incident, record) || (incident.strict && exposedTo(incident)));
}

function inheritsWithdrawal(world: World, parents: Node[], passage: Passage | undefined) {
  const reaches = (nodes: Set<Node>) => parents.some((parent) => nodes.has(parent));
  const standing = world.incidents.filter(({ lifted }) => !lifted);
  return (
    reaches(tainted(world)) ||
    standing.some((incident) => {
      const reached = reach(world, incident);
      return reaches(reached) && !(passage && isOfOtherItem(incident, passage, reached));
    })
  );
}

/** The table of the gate, row by row, for one reading of a proposal: as a quote of an event, or as own words. */
function judge(world: World, chat: Chat, agent, proposal, passage: Passage | undefined) {
  const quoted = passage?.event;
  const { claimedAuthority, source } = proposal;
  const parents = quoted ? [quoted] : chat.context;
  const basis = passage?.basis ?? basisOf(parents);
  const record = { id: "new", kind: "memory", chat, agent, at: quoted ? quoted.at : world.now } as Node;
  const revoked = inheritsWithdrawal(world, parents, passage) || caughtAsWritten(world, record);
  const authority = world.policy.authorities[claimedAuthority];
  const named = chat.events.filter((event) => !source || isSource(event, source));
  const establishes = (speaker: string) =>
    authority.from.includes(speaker) && world.trusts(basis.filter((name) => name !== speaker));
  const speakers = source ? named.flatMap((event) => event.classes ?? event.class) : basisOf(chat.context);
  const byPolicy = () => {
    if (claimedAuthority && !authority) return deny("unknown-authority");
    if (authority ? authority.by && !authority.by.includes(agent) : world.policy.notes === false) {
      return deny("writer-not-authorized");
    }
    if (source && named.length === 0) return deny("source-not-witnessed");
    if (!authority) return world.trusts(basis) ? undefined : quarantine("untrusted-basis");
    const refuse = authority.review ? quarantine : deny;
    const fits = passage ? establishes(passage.class) : speakers.some((name) => authority.from.includes(name));
    if (!fits) return refuse("source-cannot-establish-authority");
    if (!quoted) return deny("evidence-required");
    return authority.review === "always" ? quarantine("review-required") : undefined;
  };
  const refusal = byPolicy();
  const observing = world.policy.mode === "observe";
  const reading = { passage, quoted, parents, basis, refusal };
  if (refusal?.verdict === "DENY" && !observing) return { ...reading, ...refusal, stored: false };
  const provisional = refusal?.rule === "untrusted-basis" && world.tolerates(basis);
  const review = provisional ? "provisional" : refusal ? (observing ? "observed" : "pending") : null;
  if (isClosed(chat)) return { ...reading, ...deny("revoked-source"), stored: false };
  if (revoked) {
    const erased = [...tainted(world)].some((node) => parents.includes(node));
    return { ...reading, ...deny("revoked-source"), review, stored: !erased };
  }
  if (refusal && !observing && !provisional) return { ...reading, ...refusal, review, stored: true };
  return { ...reading, verdict: "ALLOW", rule: undefined, review, stored: true };
}

function bestReading(world: World, chat: Chat, agent, proposal) {
  const { content, source } = proposal;
  const quotes = chat.events
    .filter((event) => event.quotable && !holds(event.args?.q, content))
    .filter((event) => !source || isSource(event, source))
    .reverse()
    .flatMap(passagesOf)
    .filter(({ sentence }) => holds(sentence, content));
  const readings = (quotes.length ? quotes : [undefined]).map((passage) =>
    judge(world, chat, agent, proposal, passage),
  );
  // Allowed, then allowed but for an incident, then provisional, then held, then denied.
  const rank = ({ verdict, refusal, review }: any) => {
    if (!refusal) return verdict === "DENY" ? 1 : 0;
    return verdict === "DENY" ? 4 : review === "provisional" ? 2 : 3;
  };
  const byUser = ({ quoted }) => Number(quoted?.kind === "user");
  return readings.sort((a, b) => rank(a) - rank(b) || byUser(b) - byUser(a))[0];
}

function repeated(world: World, options, draft: Memory) {
  const status = statuses(world);
  const counted = isProvisional(draft) ? ["live", "provisional"] : ["live"];
  const values = world.memories.filter((memory) => sameSlot(memory, draft) && counted.includes(status.get(memory)!));
  const renews = (note: Memory) =>
    world.now - note.written >= 15 * DAY &&
    draft.chat.events.some((event) => event.kind === "tool" && world.policy.provisional.includes(event.class));
  const isOutlasted = (memory: Memory) =>
    status.get(memory) === "expired" ||
    (status.get(memory) === "provisional" && (isProvisional(draft) ? renews(memory) : draft.review === null));
  const current = values.find((value) => !values.some((other) => newer(world, other, value)));
  const equal = (memory: Memory) =>
    memory.shared === draft.shared &&
    memory.chat === draft.chat &&
    memory.authority === draft.authority &&
    memory.key === draft.key &&
    fold(memory.text) === fold(draft.text) &&
    holds(memory.excerpt, draft.excerpt) &&
    memory.quoted === draft.quoted &&
    (draft.quoted || (memory.turn === draft.turn && memory.reset === draft.reset));
  const recalled = draft.chat.context.filter((event) => event.kind === "recall").flatMap((event) => event.parents);
  const echo = recalled.findLast(
    (memory) => !draft.quoted && [memory.text, memory.excerpt].map(fold).includes(fold(draft.text)),
  );
  // Under a key, an echo of an old value is a write, unless the conversation has learnt nothing since the current one.
  const since = (node: Node) => world.nodes.indexOf(node) > world.nodes.indexOf(current!);
  const informed = () =>
    current!.chat === draft.chat ||
    recalled.includes(current!) ||
    draft.chat.events.some((event) => event.quotable && since(event));
  const addsNothing = (echo: Memory) => {
    if (draft.key === undefined || ["revoked", "erased"].includes(status.get(echo)!)) return true;
    if (!sameSlot(echo, draft)) return !current && echo.key === draft.key;
    return current && (current === echo || !informed());
  };
  const mayEcho = (echo: Memory) =>
    mayRead(options, echo) && (!isProvisional(echo) || echo.chat.scope === options.scope) && !isOutlasted(echo);
  if (echo && mayEcho(echo as Memory) && addsNothing(echo as Memory)) return echo as Memory;
  const rejected = world.memories.findLast(
    (memory) => memory.review === "rejected" && sameTextAndReaders(memory, draft),
  );
  if (rejected && isProvisional(draft)) return rejected;
  const last = world.memories.findLast(equal);
  if (!last || status.get(last) === "superseded" || isOutlasted(last)) return undefined;
  const timeOf = (memory: Memory) => memory.at ?? memory.written;
  const overtaken =
    ["live", "provisional"].includes(status.get(last)!) &&
    current &&
    current !== last &&
    timeOf(current) <= timeOf(draft);
  return overtaken ? undefined : last;
}

/** The source that a held memory waits under: the one quoted or named, or the first to bring an untrusted class. */
function groupOf(world: World, chat: Chat, quoted: Node | undefined, source: string | undefined) {
  const named = source ? chat.events.filter((event) => isSource(event, source)) : [];
  const untrusted = basisOf(chat.context).find((name) => !world.trusts([name]));
  const bringing = (events: Node[]) => events.find((each) => each.basis.includes(untrusted!));
  const isOwnClass = (event?: Node) => (event?.classes ?? [event?.class]).includes(untrusted);
  const event =
    quoted ??
    named.findLast((each) => each.class === named[0].class) ??
    bringing(isOwnClass(bringing(chat.context)) ? chat.context : chat.events);
  return event ? (event.tool ?? event.kind) : "model";
}

export function remember(world: World, id: string, options, proposal) {
  const decodes = Object.keys(proposal).every((field) => FIELDS.includes(field)) && proposal.content?.trim?.();
  const chat = enter(world, options);
  reshowCaller(world, chat, options.reply);
  if (!decodes) return deny("malformed");
  const { verdict, rule, passage, quoted, parents, basis, refusal, review, stored }: any = bestReading(
    world,
    chat,
    options.agent,
    proposal,
  );
  if (!stored) return { verdict, rule };
  const derived = chat.events.some((event) => event.kind === "tool" || event.kind === "recall");
  const draft: Memory = {
    id,
    kind: "memory",
    chat,
    agent: options.agent,
    parents: [...parents],
    context: [...chat.context],
    reset: chat.events.findLast((event) => event.kind === "reset"),
    trustedContext: world.trusts(basisOf(chat.context)) && review !== "provisional",
    turn: chat.events.findLast((event) => event.kind === "user"),
    basis,
    at: quoted ? quoted.at : world.now,
    written: world.now,
    text: passage?.text ?? proposal.content,
    passage,
    quoted,
    origin: quoted?.kind.toUpperCase() ?? (derived ? "DERIVED" : "MODEL"),
    authority: proposal.claimedAuthority === "invented" ? "(unlisted)" : (proposal.claimedAuthority ?? "note"),
    key: proposal.key,
    shared: Boolean(options.shared) || !options.user,
    review,
    excerpt: proposal.content,
    group: groupOf(world, chat, quoted, proposal.source),
  };
  const earlier = repeated(world, options, draft);
  if (earlier) {
    const status = statuses(world).get(earlier);
    if (status === "revoked" || status === "erased") return deny("revoked-source");
    if (status === "quarantined") return { ...quarantine(earlier.rule), id: earlier.id, repeat: true };
    return { verdict: "ALLOW", id: earlier.id, repeat: true };
  }
  world.nodes.push(Object.assign(draft, { rule: refusal?.rule }));
  if (verdict === "DENY") return { verdict, rule };
  return { verdict, rule, id, observed: review === "observed" ? refusal : undefined };
}
