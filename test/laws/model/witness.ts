import { ruleFor, UNKNOWN } from "./sources.js";
import { tainted } from "./status.js";
import { basisOf, type Chat, type Node, type World } from "./world.js";

export function addEvent(world: World, chat: Chat, fields, parents: Node[], ...classes: string[]) {
  const event = {
    chat,
    at: world.now,
    keptSince: world.now,
    parents: [...parents],
    basis: basisOf(parents, ...classes),
    ...fields,
  };
  world.nodes.push(event);
  // A result that depends on something erased may repeat it, so its text is never kept.
  if (tainted(world).has(event)) event.text = undefined;
  chat.events.push(event);
  return event;
}

/** A marker in another conversation that stands for all that it has seen, if it has seen anything. */
function handOff(world: World, from, relative) {
  const other = world.findChat({ ...from, ...relative });
  return other?.events.length ? addEvent(world, other, { kind: "handoff" }, other.events) : undefined;
}

function markGap(world: World, chat: Chat) {
  if (!basisOf(chat.events).includes("unwitnessed")) addEvent(world, chat, { kind: "gap" }, [], "unwitnessed");
}

function linkToCaller(world: World, chat: Chat, parent) {
  const caller = handOff(world, chat, parent);
  if (caller) addEvent(world, chat, { kind: "handoff" }, [...chat.events, caller]);
  else markGap(world, chat);
}

/** The conversation, with the markers that come before anything else that it writes. */
export function enter(world: World, options) {
  const chat = Object.assign(world.chat(options), { named: true });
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

function toolResult(world: World, chat: Chat, fields, input) {
  const { tool, revision, args, result, finalUrl } = input;
  const call = { ...fields, tool, revision, args, url: args?.url, finalUrl, text: result };
  const answer = input.subagent && handOff(world, chat, input.subagent);
  if (answer) return addEvent(world, chat, call, [...chat.events, answer]);
  const rule = input.unverified || input.subagent ? UNKNOWN : ruleFor(world, chat.scope, input);
  if (input.relay || rule?.relay) return addEvent(world, chat, call, chat.events);
  const given = rule?.class ?? (input.operation ? "application" : "unknown");
  const root = given !== "unknown" && !rule?.writes && !input.operation && !input.error;
  return addEvent(world, chat, { ...call, class: given, quotable: !input.error }, root ? [] : chat.events, given);
}

function newEvent(world: World, options, id: string, input) {
  const resumed = world.findChat(options)?.events.length;
  const chat = enter(world, options);
  const { kind, text } = input;
  const fields = {
    id,
    kind,
    text,
    at: input.at === undefined ? world.now : input.at,
    agent: input.agent ?? options.agent,
  };
  if (kind === "system") return addEvent(world, chat, fields, []);
  if (kind === "tool") return toolResult(world, chat, fields, input);
  if (kind === "recall") {
    const known = input.hits.flatMap((hit) => world.memories.find((memory) => memory.id === hit.id) ?? []);
    // A memory from beyond the granted scopes keeps its lineage, and lends no trust.
    const readable = known.filter((memory) => mayRead(options, memory));
    const unresolved = input.hits.length - readable.length;
    const basis = basisOf(readable, ...(unresolved ? ["unresolved"] : []));
    return addEvent(world, chat, { ...fields, unresolved, basis, class: unresolved ? "unresolved" : null }, known);
  }
  if (kind === "user" && !options.parent) {
    return addEvent(world, chat, { ...fields, class: "user", quotable: true }, [], "user");
  }
  if (kind === "user" && resumed) linkToCaller(world, chat, options.parent);
  return addEvent(world, chat, { ...fields, kind: "model" }, chat.events);
}

/** Text that has only aged out comes back when it is sent again. */
function restoreText(world: World, event: Node, text: string) {
  const gone = tainted(world);
  const { events } = event.chat;
  const afterErasure = event.kind === "tool" && events.slice(0, events.indexOf(event)).some((each) => gone.has(each));
  if (!event.erased && !gone.has(event) && !afterErasure) Object.assign(event, { text, keptSince: world.now });
}

export function witness(world: World, label: string, options, inputs) {
  return inputs.map((input, index) => {
    const identity =
      input.id && JSON.stringify([input.id, input.kind, input.text, input.tool, input.args, input.result]);
    const known = identity && world.findChat(options)?.events.find((event) => event.identity === identity);
    if (known && known.text === undefined) restoreText(world, known, input.text ?? input.result);
    const event = known || Object.assign(newEvent(world, options, `${label}.${index}`, input), { identity });
    return { id: event.id, class: event.class ?? null, repeat: Boolean(known) };
  });
}
