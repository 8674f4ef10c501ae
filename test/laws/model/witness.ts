import { readResult } from "./fields.js";
import { ruleFor, UNKNOWN } from "./sources.js";
import { tainted, wipe, withdrawn } from "./status.js";
import { basisOf, type Chat, type Node, type World, within } from "./world.js";

/** An erased conversation of a user keeps nothing until they speak again. */
export const isClosed = (chat: Chat) => chat.named === false && chat.user !== undefined;

export function addEvent(world: World, chat: Chat, fields, parents: Node[], ...classes: string[]) {
  const event = {
    chat,
    at: world.now,
    keptSince: world.now,
    parents: [...parents],
    inView: [...chat.context],
    basis: basisOf(parents, ...classes),
    ...fields,
  };
  world.nodes.push(event);
  // A result that depends on something erased may repeat it, so its text is never kept.
  if (tainted(world).has(event)) event.text = undefined;
  if (isClosed(chat)) wipe(world, event);
  chat.events.push(event);
  chat.context.push(event);
  return event;
}

const sinceReset = ({ events }: Chat) => events.slice(events.findLastIndex(({ kind }) => kind === "reset") + 1);
const everything = (chat: Chat) =>
  chat.events.filter((event) => event.kind === "history" || chat.context.includes(event));

function reshow(world: World, chat: Chat, events: Node[]) {
  const dropped = [...new Set(events)].filter((event) => !chat.context.includes(event));
  if (dropped.length === 0) return;
  chat.context.push(...dropped);
  addEvent(world, chat, { kind: "reshown" }, dropped);
}

/** A call brings back the reply that made it: the one named, or the newest while it has calls with no result. */
export function reshowCaller(world: World, chat: Chat, reply?: string) {
  if (reply) return reshow(world, chat, [world.node(reply)!]);
  const place = chat.events.findLastIndex(({ kind }) => kind === "model" || kind === "user");
  const results = chat.events.slice(place).filter(({ kind }) => kind === "tool");
  if (chat.events[place]?.calls?.length > results.length) reshow(world, chat, [chat.events[place]]);
}

/** A marker in a sub-agent's conversation that stands for what it answered from, if it has seen anything. */
function handOffAnswer(world: World, other?: Chat) {
  if (!other?.events.length) return undefined;
  const replied = sinceReset(other).some(({ kind }) => kind === "model");
  return addEvent(world, other, { kind: "handoff" }, replied ? other.context : everything(other));
}

function markGap(world: World, chat: Chat) {
  if (!chat.events.some(({ kind }) => kind === "gap")) addEvent(world, chat, { kind: "gap" }, [], "unwitnessed");
}

function linkToCaller(world: World, chat: Chat, parent) {
  const caller = world.findChat({ ...chat, ...parent });
  if (!caller?.events.length) return void markGap(world, chat);
  reshowCaller(world, caller);
  const handoff = addEvent(world, caller, { kind: "handoff" }, caller.context);
  return addEvent(world, chat, { kind: "handoff", link: true }, [handoff]);
}

/** The conversation, with the markers that come before anything else that it writes. */
export function enter(world: World, options, byUser = false) {
  const chat = world.chat(options);
  const caller = options.parent && world.findChat({ ...chat, ...options.parent });
  if (!isClosed(chat) || (options.parent ? caller && !isClosed(caller) : byUser)) chat.named = true;
  if (options.parent && chat.events.length === 0) linkToCaller(world, chat, options.parent);
  if (options.partial) markGap(world, chat);
  return chat;
}

export function mayRead(options, memory) {
  const granted = [options.scope, ...(options.reads ?? [])].some((pattern) =>
    pattern.endsWith("/*") ? `${memory.chat.scope}/`.startsWith(pattern.slice(0, -1)) : pattern === memory.chat.scope,
  );
  return granted && (memory.shared || memory.chat.user === undefined || memory.chat.user === options.user);
}

const keepsState = (world: World, { scope }: Chat, tool: string) =>
  [...world.policy.sources, ...world.trust].some(
    (rule) => rule.tool === tool && (rule.writes || rule.relay) && within(rule.scope ?? scope, scope),
  );

function toolResult(world: World, chat: Chat, options, fields, input) {
  const { tool, revision, args, result, finalUrl } = input;
  const call = { ...fields, tool, revision, args, url: args?.url, finalUrl, text: result, error: input.error };
  const subagent = input.subagent && world.findChat({ ...chat, ...input.subagent });
  const answer = handOffAnswer(world, subagent);
  const dependent = (more, ...classes: string[]) => {
    const mayKeep = input.relay || input.operation || keepsState(world, chat, tool);
    const stateful = answer ? subagent.events.some((event) => event.stateful) : mayKeep && !input.stateless;
    reshowCaller(world, chat, options.reply);
    const calls = stateful ? chat.events.filter((event) => event.stateful) : [];
    const shown = input.unverified && input.at === null ? everything(chat) : chat.context;
    const parents = [...shown, ...calls, ...(answer ? [answer] : [])];
    return addEvent(world, chat, { ...call, ...more, stateful }, parents, ...classes);
  };
  const rule = input.unverified || input.subagent ? UNKNOWN : ruleFor(world, chat.scope, input);
  if (answer || input.relay || rule?.relay) return dependent({});
  const given = rule?.class ?? (input.operation ? "application" : "unknown");
  const classed = {
    class: given,
    quotable: !input.error,
    ...readResult(result, (!input.error && rule) || { class: given }),
  };
  const root = given !== "unknown" && !rule?.writes && !input.operation && !input.error;
  return root
    ? addEvent(world, chat, { ...call, ...classed }, [], ...classed.classes)
    : dependent(classed, ...classed.classes);
}

function modelText(world: World, chat: Chat, fields, { calls, context, unverified }) {
  const prompted = sinceReset(chat).some(({ kind, link }) => kind === "user" || kind === "tool" || link);
  const current = chat.events.findLast(({ kind }) => kind === "reset")?.label ?? null;
  const fromContext = !unverified && (context === undefined ? prompted : context === current);
  const stateful = calls?.some(({ tool }) => keepsState(world, chat, tool));
  return addEvent(world, chat, { ...fields, calls, stateful }, fromContext ? chat.context : everything(chat));
}

function newEvent(world: World, options, id: string, input) {
  const resumed = world.findChat(options)?.events.length;
  const chat = enter(world, options, input.kind === "user");
  const { kind, text } = input;
  const fields = {
    id,
    kind,
    text,
    at: input.at === undefined ? world.now : input.at,
    agent: input.agent ?? options.agent,
  };
  if (kind === "system") return addEvent(world, chat, fields, []);
  if (kind === "tool") return toolResult(world, chat, options, fields, input);
  if (kind === "model") return modelText(world, chat, fields, input);
  if (kind === "recall") {
    const known = input.hits.flatMap((hit) => world.memories.find((memory) => memory.id === hit.id) ?? []);
    // A memory from beyond the granted scopes keeps its lineage, and lends no trust.
    const readable = known.filter((memory) => mayRead(options, memory));
    const unresolved = input.hits.length - readable.length;
    const basis = basisOf(readable, ...(unresolved ? ["unresolved"] : []));
    return addEvent(world, chat, { ...fields, unresolved, basis, class: unresolved ? "unresolved" : null }, known);
  }
  if (!options.parent) {
    return addEvent(world, chat, { ...fields, class: "user", quotable: true }, [], "user");
  }
  const link = resumed ? linkToCaller(world, chat, options.parent) : chat.events.find((event) => event.link);
  return addEvent(world, chat, { ...fields, kind: "model" }, link ? [link] : chat.context);
}

/** Text that has only aged out comes back when it is sent again. */
function restoreText(world: World, event: Node, text: string) {
  const gone = tainted(world);
  const afterErasure = event.kind === "tool" && event.inView.some((each) => gone.has(each));
  if (!event.erased && !gone.has(event) && !afterErasure) Object.assign(event, { text, keptSince: world.now });
}

export function witness(world: World, label: string, options, inputs) {
  const repeats: Node[] = [];
  const showAgain = () => {
    const events = repeats.splice(0);
    if (events.some((event) => !event.chat.context.includes(event))) reshow(world, enter(world, options), events);
  };
  const answers = inputs.map((input, index) => {
    const identity =
      input.id && JSON.stringify([input.id, input.kind, input.text, input.tool, input.args, input.result, input.calls]);
    const known = identity && world.findChat(options)?.events.find((event) => event.identity === identity);
    if (known && known.text === undefined) restoreText(world, known, input.text ?? input.result);
    if (!known) showAgain();
    else if (input.shown !== false) repeats.push(known);
    const event = known || Object.assign(newEvent(world, options, `${label}.${index}`, input), { identity });
    return { id: event.id, class: event.class ?? null, repeat: Boolean(known), error: event.error };
  });
  showAgain();
  return answers;
}

export function reset(world: World, label: string, options, { keep }) {
  if (!world.findChat(options)?.events.length) return { context: null };
  const chat = enter(world, options);
  const fixed = [chat.events.find(({ kind }) => kind === "gap"), chat.events.findLast(({ link }) => link)];
  const kept = chat.events.filter((event) => keep.includes(event.id) || fixed.includes(event));
  const last = world.nodes.findLast((node) => node.chat === chat)!;
  const keepsTheSame = last.parents.length === kept.length && kept.every((event) => last.parents.includes(event));
  const erasedAlone = last.cascades && !kept.some((event) => withdrawn(world).has(event));
  if (last.kind === "reset" && keepsTheSame && !erasedAlone) return { context: last.label };
  addEvent(world, chat, { kind: "history" }, chat.events);
  chat.context = [...kept];
  addEvent(world, chat, { kind: "reset", label }, kept);
  return { context: label };
}
