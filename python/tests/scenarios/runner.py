"""Runs the scenarios that the TypeScript adapters run. test/integrations/scenarios/README.md describes them.

To put an adapter through them, subclass `Driver`, and write:

    @each_scenario
    def test_scenario(scenario):
        run_scenario(scenario, MyDriver)
"""

import copy
import json
import re

import pytest
import yaml

from scenarios.match import mismatch, text_of, value_at
from scenarios.script import Script
from scenarios.stores import FOLDER, Store, ask_host


def _read(name):
    return yaml.safe_load((FOLDER / f"{name}.yaml").read_text())


WORLD = _read("world")
SCENARIOS = [each for name in ("conformance", "recovery", "stable-prefix") for each in _read(name)["scenarios"]]


def scenarios_named(*phrases):
    """Runs a test on the scenarios whose names hold one of these."""
    chosen = [each for each in SCENARIOS if any(phrase in each["name"] for phrase in phrases)]
    assert len(chosen) >= len(phrases), "A scenario has been renamed."
    return pytest.mark.parametrize("scenario", chosen, ids=lambda scenario: scenario["name"])


each_scenario = scenarios_named("")


def run_scenario(scenario, driver, *, servers=1):
    """With several `servers`, each call goes to any of them."""
    run = Run(scenario, servers)
    try:
        run.start(driver)
        run.steps(scenario.get("given", []))
        run.steps(scenario["steps"], scenario.get("restartsEachTurn"))
    finally:
        for store in run.stores:
            store.close()
        ask_host("close")


def _has_args(rule, args):
    return rule is not None and not mismatch(rule["args"], args)


class Run:
    def __init__(self, scenario, servers):
        self.scenario = scenario
        self.servers = servers
        self.stores = []
        self.runs = {}
        self.named = {}
        self.agents = {}

    def new_store(self):
        self.store = Store(WORLD["policy"], operation=self.scenario.get("operation"), servers=self.servers)
        self.stores.append(self.store)
        self.call = self.store.admin.transport.call

    def start(self, driver):
        self.new_store()
        custody = self.store.connect()
        described = dict(self.scenario.get("agents", {}))
        described.setdefault("main", {})
        for name, agent in described.items():
            conversation = {**WORLD["conversation"], **agent.get("conversation", {})}
            tools = {**WORLD["tools"], **self.scenario.get("tools", {}), **agent.get("tools", {})}
            options = dict(agent.get("options", {}))
            options["guards"] = {tool: self.guard(**guard) for tool, guard in agent.get("guards", {}).items()}
            if "finalUrls" in agent:
                options["final_url"] = lambda call, _, urls=agent["finalUrls"]: urls.get(call.tool)
            self.agents[name] = driver(
                Script(self.scenario.get("thinks")),
                {**conversation, "user": conversation["user"] or False},
                {tool: self.tool(tool, each) for tool, each in tools.items()},
                options,
                self.agents.get(agent.get("helper")),
            )
            self.agents[name].connect(custody)

    def tool(self, name, tool):
        def execute(args):
            self.runs.setdefault(name, []).append(dict(args))
            if "throws" in tool:
                raise RuntimeError(tool["throws"])
            returns = (tool["except"] if _has_args(tool.get("except"), args) else tool)["returns"]
            if not isinstance(returns, str):
                return dict(returns)
            fields = {**args, "run": len(self.runs[name])}
            return re.sub(r"\{(\w+)\}", lambda match: str(fields[match[1]]), returns)

        return execute

    def guard(self, first=(), refuses=None, **plain):
        def check(args):
            self.steps(first)
            return refuses["problem"] if _has_args(refuses, args) else None

        return {**plain, "check": check}

    def reply(self, given):
        if not isinstance(given, dict):
            return copy.deepcopy(given)
        return lambda: self.steps(given["first"]) or self.reply(given["reply"])

    def resolved(self, value):
        if isinstance(value, str):
            return value_at(self.named, value[1:]) if value.startswith("=") else value
        if isinstance(value, list):
            return [self.resolved(item) for item in value]
        return {key: self.resolved(child) for key, child in value.items()} if isinstance(value, dict) else value

    def steps(self, steps, restarts_each_turn=False):
        for step in map(self.resolved, steps):
            agent = self.agents[step.get("agent", "main")]
            if restarts_each_turn and "say" in step:
                agent.connect(self.store.connect())
            value = self.perform(step, agent)
            expected = {**({"error": None} if "say" in step else {}), **step.get("expect", {})}
            if fault := mismatch(expected, value):
                pytest.fail(f"At the step {text_of(step)[:120]}: {fault}", pytrace=False)
            if "as" in step:
                self.named[step["as"]] = value

    def perform(self, step, agent):
        match step:
            case {"say": text}:
                return self.say(agent, text, step.get("replies", []))
            case {"call": name}:
                return self.call(name, step.get("input", {}))
            case {"look": "ledger"}:
                return self.ledger()
            case {"look": at}:
                return {"model": agent.script.seen(), "history": agent.stored(), "runs": self.runs | ask_host("runs")}[
                    at
                ]
            case {"keep": event}:
                content = event.get("text") or event["result"]
                conversation = {**WORLD["conversation"], "id": content}
                self.call("conversation.witness", {"conversation": conversation, "events": [event]})
                proposal = {"content": content, "key": step.get("key")}
                return self.call("conversation.remember", {"conversation": conversation, "proposal": proposal})
            case {"script": replies}:
                return agent.script.load(map(self.reply, replies))
            case {"summarize": summary}:
                return agent.summarize(summary)
            case {"inject": call}:
                return agent.inject(**call)
            case {"failWrites": table}:
                return self.store.fail_writes(table)
            case {"restart": where}:
                if where == "new store":
                    self.new_store()
                return agent.connect(self.store.connect())
        raise ValueError(f"Unknown step: {step}")

    def say(self, agent, text, replies):
        agent.script.load(map(self.reply, replies))
        try:
            agent.turn(text)
        except Exception as error:
            return {**agent.script.seen(), "error": f"{type(error).__name__}: {error}"}
        return agent.script.seen()

    def ledger(self):
        leaves = map(json.loads, self.call("ledger.entries", {"limit": 1000})["items"])
        nodes = [node for leaf in leaves for node in leaf.get("nodes", []) if node["kind"] != "system"]
        witnessed = [node for node in nodes if node["kind"] in ("user", "model", "tool")]
        results = {}
        for node in witnessed:
            results.setdefault(node.get("tool"), []).append(node)
        return {
            "nodes": " ".join(node["kind"] for node in nodes),
            "witnessed": " ".join(node.get("tool", node["kind"]) for node in witnessed),
            "results": results,
        }
