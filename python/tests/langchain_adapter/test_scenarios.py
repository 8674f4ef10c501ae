from langchain_adapter.langchain_driver import AgentDriver, StreamingGraphDriver
from scenarios.runner import each_scenario, run_scenario, scenarios_named


@each_scenario
def test_create_agent(scenario):
    run_scenario(scenario, AgentDriver)


# A hand-built graph runs the middleware's own two hooks.
@scenarios_named("witnessed once, in order", "lineage runs both ways", "equal guarded calls", "in a cold process")
def test_hand_built_graph_streaming_across_two_servers(scenario):
    run_scenario(scenario, StreamingGraphDriver, servers=2)
