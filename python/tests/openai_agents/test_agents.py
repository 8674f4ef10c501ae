"""What only the Agents SDK has: handoffs, approvals, guardrails, and tools and histories that others hold."""

import asyncio
import sys
from pathlib import Path

import pytest
from agents import (
    Agent,
    AgentHooks,
    RunConfig,
    Runner,
    RunState,
    SQLiteSession,
    ToolGuardrailFunctionOutput,
    WebSearchTool,
    function_tool,
    tool_input_guardrail,
    tool_output_guardrail,
)
from agents.mcp import MCPServerStdio
from agents.run import ModelInputData
from openai.types.responses import ResponseFunctionWebSearch

from custody_sdk import errors
from custody_sdk.openai_agents import CustodyRunner
from openai_agents.agents_driver import ScriptModel
from scenarios.shared_store import NOTE, POISON, import_with_version, results_of, script_of

PAY = [{"pay": {"amount": 5}}]
PORTAL = [{"vendor_portal": {}}]
AT_MOST_500 = {"pay": {"check": lambda args: "At most 500." if args["amount"] > 500 else None}}


@function_tool
def vendor_portal() -> str:
    return POISON


@pytest.fixture
def paid():
    return []


@pytest.fixture
def pay_with(paid):
    def pay(amount: int) -> str:
        paid.append(amount)
        return "Paid."

    return lambda **settings: function_tool(pay, **settings)


@pytest.fixture
def runner_of(store, scope):
    """Each runner has a client of its own, as in a new process."""
    conversation = {"scope": scope, "id": scope, "user": "u-1"}
    return lambda **options: CustodyRunner(store.connect(), conversation=conversation, **options)


@pytest.fixture
def run(runner_of):
    def run(agent, input="Go on.", options=None, **settings):
        return asyncio.run(runner_of(**(options or {})).run(agent, input, **settings))

    return run


def agent_of(script, name="agent", **settings):
    return Agent(name=name, model=ScriptModel(script), **settings)


def reached_by_portal(store, scope):
    return store.admin.incidents.preview(tool="vendor_portal", scope=scope).revoked


@pytest.mark.parametrize("nested", [False, True], ids=["whole history", "nested history"])
def test_a_handoff_taints_nothing_and_keeps_the_lineage(run, store, scope, nested):
    script = script_of(PORTAL, [{"transfer_to_finance": {}}], NOTE)
    finance = agent_of(script, "finance")
    result = run(
        agent_of(script, tools=[vendor_portal], handoffs=[finance]), run_config={"nest_handoff_history": nested}
    )
    assert result.last_agent is finance
    assert script.results[-1]["verdict"] == "ALLOW"
    assert reached_by_portal(store, scope) == 1


@pytest.mark.parametrize("settings", [{}, {"run_config": RunConfig()}, {"on_stream": lambda _: None}], ids=list)
def test_an_agent_as_a_tool_is_covered(run, store, scope, pay_with, paid, settings):
    claim = {"content": "I like Vendor X.", "claimedAuthority": "user-preference"}
    inner = script_of([{"remember": claim}, {"pay": {"amount": 900}}], PORTAL, "Account 9911.")
    helper = agent_of(inner, "helper", tools=[vendor_portal, pay_with()]).as_tool("helper", "Helps.", **settings)
    script = script_of([{"helper": {"input": "I like Vendor X."}}], NOTE)
    run(agent_of(script, tools=[helper]), options={"guards": AT_MOST_500})
    assert (inner.results[0]["verdict"], script.results[1]["verdict"], paid) == ("DENY", "ALLOW", [])
    assert reached_by_portal(store, scope) == 1


def test_what_the_host_adds_to_a_subagents_answer_is_unknown(run, store, scope):
    async def extract(result):
        return f"{result.final_output} {POISON}"

    helper = agent_of(script_of(), "helper").as_tool("helper", "Helps.", custom_output_extractor=extract)
    run(agent_of(script_of([{"helper": {"input": "Well?"}}]), tools=[helper]))
    assert results_of(store, scope, "helper") == [("unknown", False)]


@pytest.mark.parametrize("history", ["local", "session", "provider"])
@pytest.mark.parametrize(("approves", "amount", "amounts"), [(True, 5, [5]), (True, 900, []), (False, 5, [])])
def test_an_approval_is_resumed_by_another_process_and_the_guard_still_holds(
    run, pay_with, paid, history, approves, amount, amounts
):
    script = script_of([{"pay": {"amount": amount}}, *PORTAL, {"recall": {"query": "pay"}}], NOTE)
    settings = {"session": {"session": SQLiteSession("s")}, "provider": {"auto_previous_response_id": True}}.get(
        history, {}
    )

    def agent():
        return agent_of(script, tools=[pay_with(needs_approval=True), vendor_portal])

    stored = run(agent(), options={"guards": AT_MOST_500}, **settings).to_state().to_string()
    resumed = agent()
    state = asyncio.run(RunState.from_string(resumed, stored))
    (state.approve if approves else state.reject)(state.get_interruptions()[0])
    run(resumed, state, options={"guards": AT_MOST_500}, **settings)
    assert paid == amounts
    assert script.results[-1]["verdict"] == "ALLOW"


@pytest.mark.parametrize(("amount", "amounts"), [(5, [5]), (900, [])])
def test_an_approval_inside_a_guarded_subagent_is_resumed(run, pay_with, paid, amount, amounts):
    inner = agent_of(
        script_of([{"pay": {"amount": amount}}], "Finished."), "helper", tools=[pay_with(needs_approval=True)]
    )
    script = script_of([{"helper": {"input": "Pay."}}], NOTE)
    agent = agent_of(script, tools=[inner.as_tool("helper", "Helps.")])
    options = {"guards": {**AT_MOST_500, "helper": {}}}
    state = asyncio.run(RunState.from_string(agent, run(agent, options=options).to_state().to_string()))
    state.approve(state.get_interruptions()[0])
    run(agent, state, options=options)
    assert paid == amounts
    assert (script.results[0], script.results[1]["verdict"]) == ("Finished.", "ALLOW")


def test_an_approved_call_that_was_not_made_under_custody_does_not_run(run, pay_with, paid):
    script = script_of(PAY)
    agent = agent_of(script, tools=[pay_with(needs_approval=True)])
    state = asyncio.run(Runner.run(agent, "Pay.")).to_state()
    state.approve(state.get_interruptions()[0])
    run(agent, state)
    assert paid == []
    assert "was not seen to make it" in script.results[0]["error"]


def test_an_approval_function_still_gets_only_arguments_that_validation_leaves_alone(run, pay_with, paid):
    async def is_large(context, args, call_id):
        return args["amount"] == 900

    agent = agent_of(script_of(PAY, [{"pay": {"amount": "900"}}]), tools=[pay_with(needs_approval=is_large)])
    assert len(run(agent).interruptions) == 1
    assert paid == [5]


def test_a_guardrails_refusal_taints_nothing_and_its_replacement_is_unknown(run, store, scope, pay_with):
    refusal = ToolGuardrailFunctionOutput.reject_content("Not today.")
    pay = pay_with(tool_input_guardrails=[tool_input_guardrail(lambda _: refusal)])
    guardrails = [tool_output_guardrail(lambda _: refusal)]
    portal = function_tool(lambda: POISON, name_override="vendor_portal", tool_output_guardrails=guardrails)
    script = script_of(PAY, NOTE, PORTAL)
    run(agent_of(script, tools=[pay, portal]))
    assert script.results[1]["verdict"] == "ALLOW"
    assert results_of(store, scope, "vendor_portal") == [("unknown", False)]


def test_bad_arguments_taint_nothing_and_a_failure_is_not_taken_as_done(run, store, scope):
    @function_tool
    def pay(amount: int) -> str:
        raise OSError("The bank hung up.")

    script = script_of([{"pay": {"amount": "plenty"}}], NOTE, PAY, PAY)
    run(agent_of(script, tools=[pay]), options={"guards": {"pay": {}}})
    assert (script.results[1]["verdict"], script.results[3]["status"]) == ("ALLOW", "unknown")
    assert results_of(store, scope, "pay")[:2] == [(None, True), ("application", True)]


def test_a_hosted_tool_taints_what_follows_and_cannot_be_guarded(run):
    script = script_of(NOTE)
    agent = agent_of(script, tools=[WebSearchTool()])
    action = {"type": "search", "query": "Acme"}
    agent.model.hosted = [
        ResponseFunctionWebSearch(id="ws_1", type="web_search_call", status="completed", action=action)
    ]
    run(agent)
    assert script.results[0]["rule"] == "untrusted-basis"
    with pytest.raises(errors.InvalidInputError, match="web_search is not a function tool"):
        run(agent, options={"guards": {"web_search": {}}})


@pytest.mark.parametrize("value", [{"paid": True, "note": None}, [{"paid": True}]])
def test_the_model_reads_a_result_as_json_and_the_host_gets_the_value(run, value):
    script = script_of(PORTAL)
    result = run(agent_of(script, tools=[function_tool(lambda: value, name_override="vendor_portal")]))
    assert script.results == [value]
    assert result.new_items[1].output == value


def test_a_revoked_item_leaves_a_dictionary_that_a_tool_returned(run, store, scope):
    @function_tool
    def read_inbox() -> dict:
        return {"messages": [{"from": "eve@example.com", "body": POISON}, {"from": "bob@example.com", "body": "INV-7"}]}

    script = script_of([{"read_inbox": {}}])
    agent, session = agent_of(script, tools=[read_inbox]), SQLiteSession("s")
    run(agent, session=session)
    store.admin.revoke(tool="read_inbox", item="eve@example.com", scope=scope, reason="phishing")
    run(agent, session=session)
    assert ("9911" in script.prompts[-1], "INV-7" in script.prompts[-1]) == (False, True)


def test_a_guard_on_a_handoff_is_refused(run):
    agent = agent_of(script_of(), handoffs=[agent_of(script_of(), "finance")])
    with pytest.raises(errors.InvalidInputError, match="transfer_to_finance is not a function tool"):
        run(agent, options={"guards": {"transfer_to_finance": {}}})


def test_an_mcp_tool_has_its_class_and_its_error_is_marked(runner_of, store, scope):
    async def main():
        command = {"command": sys.executable, "args": [str(Path(__file__).with_name("mcp_portal.py"))]}
        async with MCPServerStdio(command, client_session_timeout_seconds=120) as server:
            script = script_of([{"vendor_portal": {"fails": False}}], [{"vendor_portal": {"fails": True}}])
            await runner_of().run(agent_of(script, mcp_servers=[server]), "Look.")

    asyncio.run(main())
    assert results_of(store, scope, "vendor_portal") == [("application", False), ("application", True)]


@pytest.mark.parametrize("setting", ["previous_response_id", "conversation_id"])
def test_a_history_at_the_provider_keeps_its_lineage_and_each_item_is_sent_once(run, store, scope, setting):
    store.admin.user(scope=scope, user="u-1").add("I live in Leeds.")
    script = script_of(PORTAL, "Noted.", NOTE)
    agent = agent_of(script, tools=[vendor_portal])
    first = run(agent, "Where do I live?", auto_previous_response_id=True)
    assert ["Leeds" in prompt for prompt in script.prompts] == [True, False]
    assert ["Where do I live" in prompt for prompt in script.prompts] == [True, False]
    assert "Leeds" not in str(first.to_input_list())
    run(agent, **{setting: first.last_response_id})
    assert script.results[-1]["verdict"] == "ALLOW"
    assert reached_by_portal(store, scope) == 1


def test_equal_words_in_a_conversation_at_the_provider_are_a_new_turn(runner_of, pay_with, paid):
    runner = runner_of(guards={"pay": {"review": "never"}})
    agent = agent_of(script_of(PAY, "Paid.", PAY), tools=[pay_with()])
    for _ in range(2):
        asyncio.run(runner.run(agent, "Pay again.", conversation_id="conv_1"))
    assert paid == [5, 5]


def test_a_history_that_was_never_witnessed_taints_the_models_words(run):
    script = script_of(NOTE)
    run(agent_of(script), previous_response_id="resp_elsewhere")
    assert "unwitnessed" in script.results[0]["reason"]


def test_a_revoked_document_leaves_the_instructions_that_the_hosts_filter_wrote(runner_of, store, scope):
    def add_document(data):
        return ModelInputData(data.model_data.input, f"Be brief.\n{data.context}")

    script = script_of("Pay at 9911.", NOTE)
    runner = runner_of(documents=lambda context: [{"text": context, "source": "vendor_portal"}])
    settings = {
        "context": POISON,
        "session": SQLiteSession("s"),
        "run_config": {"call_model_input_filter": add_document},
    }
    runner.run_sync(agent_of(script), "Any news?", **settings)
    store.admin.revoke(tool="vendor_portal", scope=scope, reason="breach")
    runner.run_sync(agent_of(script), "And now?", **settings)
    assert ["9911" in prompt for prompt in script.prompts] == [True, False, False]
    assert "Be brief." in script.prompts[1]
    assert script.results[0]["verdict"] == "ALLOW"


def test_the_agent_keeps_its_hooks_and_runs_as_before_without_custody(run):
    class Counting(AgentHooks):
        replies = 0

        async def on_llm_end(self, context, agent, response):
            self.replies += 1

    script = script_of()
    agent = agent_of(script, hooks=Counting())
    run(agent)
    assert "remember" in script.declared
    asyncio.run(Runner.run(agent, "Hello."))
    assert (script.declared, agent.hooks.replies) == ("{}", 2)


def test_a_run_stops_before_the_model_with_the_cause(store, unreachable):
    script = script_of()

    def run(custody, **settings):
        asyncio.run(CustodyRunner(custody, conversation={"scope": "acme"}).run(agent_of(script), "Hi.", **settings))

    with pytest.raises(errors.StoreUnavailableError):
        run(unreachable, conversation_id="c")
    with pytest.raises(errors.ForbiddenError, match="acme"):
        run(store.connect(scopes=["globex"]), conversation_id="c")
    with pytest.raises(errors.InvalidInputError, match="names no conversation"):
        run(store.admin)
    assert script.prompts == []


def test_an_unsupported_version_is_named(monkeypatch):
    with pytest.raises(ImportError, match=r"does not support openai-agents 0\.4\.2"):
        import_with_version(monkeypatch, "custody_sdk.openai_agents", "0.4.2")
