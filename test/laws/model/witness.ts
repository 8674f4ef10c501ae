import { ruleFor } from "./sources.js";
import { basisOf, type Chat, type Node, type World } from "./world.js";

export function addEvent(world: World, chat: Chat, fields, parents: Node[], ...classes: string[]) {
  const event = { chat, at: world.now, parents: [...parents], basis: basisOf(parents, ...classes), ...fields };
  world.nodes.push(event);
  chat.events.push(event);
  chat.lastWrite = world.now;
  return event;
}

/** The conversation, with the markers that come before anything else that it writes. */
export function enter(world: World, options) {
  const chat = world.chat(options);
  const has = (kind) => chat.events.some((event) => event.kind === kind);
  const { agent } = options;
  if (options.parent && !has("handoff")) {
    const caller = world.findChat({ ...options, ...options.parent });
    addEvent(world, chat, { kind: "handoff", agent }, caller?.events ?? [], ...(caller ? [] : ["unknown"]));
  }
  if (options.partial && !has("gap")) addEvent(world, chat, { kind: "gap", agent }, [], "unwitnessed");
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
  if (input.subagent) {
    const callee = world.findChat({ ...chat, ...input.subagent });
    if (callee) return addEvent(world, chat, call, [...chat.events, ...callee.events]);
  }
  const rule = input.unverified || input.subagent ? undefined : ruleFor(world, chat.scope, input);
  if (input.relay || rule?.relay) return addEvent(world, chat, call, chat.events);
  const given = rule?.class ?? (input.operation && !input.unverified ? "application" : "unknown");
  const root = given !== "unknown" && !rule?.writes && !input.operation && !input.error;
  return addEvent(world, chat, { ...call, class: given, quotable: !input.error }, root ? [] : chat.events, given);
}

function newEvent(world: World, chat: Chat, options, id: string, input) {
  const { kind, text } = input;
  const fields = { id, kind, text, at: input.at === undefined ? world.now : input.at, agent: input.agent ?? options.agent };
  if (kind === "system") return addEvent(world, chat, fields, []);
  if (kind === "tool") return toolResult(world, chat, fields, input);
  if (kind === "recall") {
    const found = input.hits.map((hit) => world.memories.find((memory) => memory.id === hit.id));
    const known = found.filter(Boolean);
    const unresolved = found.length - known.length;
    return addEvent(world, chat, { ...fields, unresolved }, known, ...(unresolved ? ["unresolved"] : []));
  }
  if (kind === "user" && !chat.events.some((event) => event.kind === "handoff")) {
    return addEvent(world, chat, { ...fields, class: "user", quotable: true }, [], "user");
  }
  return addEvent(world, chat, { ...fields, kind: "model" }, chat.events);
}

export function witness(world: World, label: string, options, inputs) {
  const chat = enter(world, options);
  return inputs.map((input, index) => {
    const { at: _at, agent: _agent, ...content } = input;
    const identity = input.id && JSON.stringify(content);
    const known = identity && chat.events.find((event) => event.identity === identity);
    const event = known || Object.assign(newEvent(world, chat, options, `${label}.${index}`, input), { identity });
    return { id: event.id, class: event.class ?? null, repeat: Boolean(known) };
  });
}
