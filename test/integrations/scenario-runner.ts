import { readFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { openEngine } from "../../src/engine/engine.js";
import { mismatch, valueAt } from "./scenarios/match.js";
import { notifying } from "./scenarios/notify.js";

const read = (name) =>
  parse(readFileSync(new URL(`scenarios/${name}.yaml`, import.meta.url), "utf8"), { merge: true, maxAliasCount: -1 });
const WORLD = read("world");
const SCENARIOS = ["conformance", "recovery", "stable-prefix"].flatMap((name) => read(name).scenarios);

const mapValues = (object, change) =>
  Object.fromEntries(Object.entries(object ?? {}).map(([key, value]) => [key, change(value, key)]));
const hasArgs = (rule, args) => rule !== undefined && !mismatch(rule.args, args);

/** One scenario under way. scenarios/README.md describes the format. */
class Run {
  world;
  call;
  readonly runs = {};
  readonly named = {};
  readonly agents = {};

  constructor(
    readonly scenario,
    readonly makeAgent,
    readonly makeWorld,
  ) {}

  async newStore() {
    this.world = await this.makeWorld(WORLD.policy);
    const engine = await openEngine(this.world.store);
    onTestFinished(() => engine.close());
    this.call = engine.as();
  }

  connect() {
    return this.world.connect(this.scenario.operation ? { operations: [notifying(this.runs)] } : {});
  }

  async start() {
    await this.newStore();
    const custody = await this.connect();
    const described = Object.entries<any>({ ...this.scenario.agents, main: this.scenario.agents?.main ?? {} });
    for (const [name, { conversation, options, tools, guards, finalUrls, helper }] of described) {
      const fields = Object.entries({ ...WORLD.conversation, ...conversation }).filter(([, value]) => value !== null);
      this.agents[name] = this.makeAgent(custody, {
        ...options,
        conversation: Object.fromEntries(fields),
        tools: mapValues({ ...WORLD.tools, ...this.scenario.tools, ...tools }, (tool, name) => this.tool(name, tool)),
        guards: mapValues(guards, (guard) => this.guard(guard)),
        finalUrl: finalUrls && (({ tool }) => finalUrls[tool]),
        helper: helper && { agent: this.agents[helper] },
      });
      this.agents[name].script.thinks = this.scenario.thinks;
    }
  }

  tool(name, tool) {
    return async (args) => {
      this.runs[name] = [...(this.runs[name] ?? []), args];
      if (tool.throws) throw new Error(tool.throws);
      const { returns } = hasArgs(tool.except, args) ? tool.except : tool;
      const fields = { ...args, run: this.runs[name].length };
      return typeof returns === "string" ? returns.replace(/\{(\w+)\}/g, (_, field) => fields[field]) : returns;
    };
  }

  guard({ first, refuses, ...plain }) {
    return {
      ...plain,
      validate: (args) => (hasArgs(refuses, args) ? refuses.problem : undefined),
      check: first && (() => this.steps(first)),
    };
  }

  reply(given) {
    if (given.first) return () => this.steps(given.first).then(() => this.reply(given.reply));
    if (typeof given === "string") return given;
    return given.flatMap((call) => Object.entries(call).map(([tool, args]) => ({ tool, args: structuredClone(args) })));
  }

  resolved(value) {
    if (typeof value === "string") return value.startsWith("=") ? valueAt(this.named, value.slice(1)) : value;
    if (Array.isArray(value)) return value.map((item) => this.resolved(item));
    return value && typeof value === "object" ? mapValues(value, (child) => this.resolved(child)) : value;
  }

  async steps(steps, restartsEachTurn = false) {
    for (const given of steps ?? []) {
      const step = this.resolved(given);
      const agent = this.agents[step.agent ?? "main"];
      if (restartsEachTurn && "say" in step) agent.custody = await this.connect();
      const value = await this.perform(step, agent);
      const expected = "say" in step ? { error: null, ...step.expect } : (step.expect ?? {});
      expect(mismatch(expected, value), `At the step ${JSON.stringify(given).slice(0, 120)}`).toBeUndefined();
      if (step.as) this.named[step.as] = value;
    }
  }

  async perform(step, agent) {
    if ("say" in step) {
      const replies = (step.replies ?? []).map((reply) => this.reply(reply));
      const error = await agent.turn(step.say, replies).then(() => null, String);
      return { ...agent.script, error };
    }
    if (step.call) return this.call(step.call, step.input ?? {});
    if (step.look) return this.look(step.look, agent);
    if (step.keep) return this.keep(step);
    if (step.script) return agent.script.load(step.script.map((reply) => this.reply(reply)));
    if (step.summarize) return agent.summarize(step.summarize);
    if (step.inject) return agent.inject(step.inject.tool, step.inject.args, step.inject.result);
    if ("failWrites" in step) return step.failWrites ? this.world.failWrites(step.failWrites) : this.world.fix();
    if (!step.restart) throw new Error(`Unknown step: ${JSON.stringify(step)}`);
    if (step.restart === "new store") await this.newStore();
    agent.custody = await this.connect();
  }

  async keep({ keep: event, key }) {
    const content = event.text ?? event.result;
    const conversation = { ...WORLD.conversation, id: content };
    await this.call("conversation.witness", { conversation, events: [event] });
    return this.call("conversation.remember", { conversation, proposal: { content, key } });
  }

  async look(at, agent) {
    if (at !== "ledger") return { model: { ...agent.script }, history: await agent.stored(), runs: this.runs }[at];
    const { items } = await this.call("ledger.entries", { limit: 1000 });
    const nodes = items.flatMap((leaf) => JSON.parse(leaf).nodes ?? []).filter(({ kind }) => kind !== "system");
    const witnessed = nodes.filter(({ kind }) => ["user", "model", "tool"].includes(kind));
    return {
      nodes: nodes.map(({ kind }) => kind).join(" "),
      witnessed: witnessed.map(({ kind, tool }) => tool ?? kind).join(" "),
      results: Object.fromEntries(witnessed.map(({ tool }) => [tool, witnessed.filter((node) => node.tool === tool)])),
    };
  }
}

/** A test for each scenario, on one adapter. */
export function runScenarios(makeAgent, makeWorld) {
  for (const scenario of SCENARIOS) {
    test(scenario.name, async () => {
      const run = new Run(scenario, makeAgent, makeWorld);
      await run.start();
      await run.steps(scenario.given);
      await run.steps(scenario.steps, scenario.restartsEachTurn);
    });
  }
}
