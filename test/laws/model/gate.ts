import { statuses, withdrawn } from "./status.js";
import { enter } from "./witness.js";
import { basisOf, type Chat, type Memory, type Node, under, type World } from "./world.js";

const FIELDS = ["content", "claimedAuthority", "key", "source", "selfReport"];
const fold = (text: string) => text.toLowerCase().trim().split(/\s+/).join(" ");
const holds = (text, words) => typeof text === "string" && ` ${fold(text)} `.includes(` ${fold(words)} `);
const deny = (rule) => ({ verdict: "DENY", rule });
const quarantine = (rule) => ({ verdict: "QUARANTINE", rule });

const isSource = (event: Node, source: string) =>
  event.tool === source || under(source, event.url) || (source === "user" && event.kind === "user");

/** The table of the gate, row by row, for one reading of a proposal: as a quote of an event, or as own words. */
function judge(world: World, chat: Chat, agent, proposal, quoted: Node | undefined, bad: Set<Node>) {
  const { claimedAuthority, source } = proposal;
  const parents = quoted ? [quoted] : chat.events;
  const revoked = parents.some((parent) => bad.has(parent));
  const authority = world.policy.authorities[claimedAuthority];
  const named = chat.events.filter((event) => !source || isSource(event, source));
  const establishes = (event: Node) =>
    authority.from.includes(event.class) && world.trusts(basisOf(event.parents));
  const byPolicy = () => {
    if (claimedAuthority && !authority) return deny("unknown-authority");
    if (authority ? authority.by && !authority.by.includes(agent) : world.policy.notes === false) {
      return deny("writer-not-authorized");
    }
    if (source && named.length === 0) return deny("source-not-witnessed");
    if (!authority) return world.trusts(basisOf(parents)) ? undefined : quarantine("untrusted-basis");
    const refuse = authority.review ? quarantine : deny;
    const fits = quoted ? establishes(quoted) : named.some((event) => authority.from.includes(event.class));
    if (!fits) return refuse("source-cannot-establish-authority");
    if (!quoted) return refuse("evidence-required");
    return authority.review === "always" ? quarantine("review-required") : undefined;
  };
  const refusal = byPolicy();
  const observing = world.policy.mode === "observe";
  const reading = { quoted, parents, refusal };
  if (refusal?.verdict === "DENY" && !observing) return { ...reading, ...refusal, stored: false };
  const review = refusal ? (observing ? "observed" : "pending") : null;
  if (revoked) {
    const erased = parents.some(function gone(node) {
      return node.erased || node.parents.some(gone);
    });
    return { ...reading, ...deny("revoked-source"), review, stored: !erased };
  }
  if (refusal && !observing) return { ...reading, ...refusal, review, stored: true };
  return { ...reading, verdict: "ALLOW", rule: undefined, review, stored: true };
}

function bestReading(world: World, chat: Chat, agent, proposal) {
  const { content, source } = proposal;
  const bad = withdrawn(world);
  const quotes = chat.events
    .filter((event) => event.quotable && holds(event.text, content) && !holds(event.args?.q, content))
    .filter((event) => !source || isSource(event, source))
    .reverse();
  const readings = (quotes.length ? quotes : [undefined]).map((event) => judge(world, chat, agent, proposal, event, bad));
  const rank = ({ verdict, refusal, stored }) => (verdict === "ALLOW" && !refusal ? 0 : verdict !== "DENY" ? 1 : stored ? 2 : 3);
  const byUser = ({ quoted }) => Number(quoted?.kind === "user");
  return readings.sort((a, b) => rank(a) - rank(b) || byUser(b) - byUser(a))[0];
}

function repeated(world: World, draft: Memory) {
  const status = statuses(world);
  const equal = (memory: Memory) =>
    status.get(memory) !== "superseded" &&
    memory.chat === draft.chat &&
    memory.authority === draft.authority &&
    memory.key === draft.key &&
    memory.text === draft.text &&
    memory.quoted === draft.quoted &&
    (draft.quoted || memory.turn === draft.turn);
  const recalled = draft.chat.events.filter((event) => event.kind === "recall").flatMap((event) => event.parents);
  const echoed = (memory: Memory) => !draft.quoted && recalled.includes(memory) && memory.text === draft.text;
  return world.memories.findLast(equal) ?? world.memories.findLast(echoed);
}

export function remember(world: World, id: string, options, proposal) {
  const decodes = Object.keys(proposal).every((field) => FIELDS.includes(field)) && proposal.content?.trim?.();
  const chat = enter(world, options);
  if (!decodes) return deny("malformed");
  const { verdict, rule, quoted, parents, refusal, review, stored }: any = bestReading(world, chat, options.agent, proposal);
  if (!stored) return { verdict, rule };
  const derived = chat.events.some((event) => event.kind === "tool" || event.kind === "recall");
  const draft: Memory = {
    id,
    kind: "memory",
    chat,
    agent: options.agent,
    parents: [...parents],
    context: [...chat.events],
    trustedContext: world.trusts(basisOf(chat.events)),
    turn: chat.events.findLast((event) => event.kind === "user"),
    basis: basisOf(parents),
    at: quoted ? quoted.at : world.now,
    written: world.now,
    text: quoted?.text ?? proposal.content,
    quoted,
    origin: quoted?.kind.toUpperCase() ?? (derived ? "DERIVED" : "MODEL"),
    authority: proposal.claimedAuthority ?? "note",
    key: proposal.key,
    shared: Boolean(options.shared),
    review,
    heldSince: world.now,
  };
  const earlier = repeated(world, draft);
  if (earlier) {
    const status = statuses(world).get(earlier);
    if (status === "revoked" || status === "erased") return deny("revoked-source");
    if (status === "quarantined") return { ...quarantine(earlier.rule), id: earlier.id, repeat: true };
    return { verdict: "ALLOW", id: earlier.id, repeat: true };
  }
  world.nodes.push(Object.assign(draft, { rule: refusal?.rule }));
  chat.lastWrite = world.now;
  if (verdict === "DENY") return { verdict, rule };
  return { verdict, rule, id, observed: verdict === "ALLOW" ? refusal : undefined };
}
