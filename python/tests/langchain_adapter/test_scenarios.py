from langchain_adapter.langchain_driver import AgentDriver, StreamingGraphDriver
from scenarios.runner import each_scenario, run_scenario


@each_scenario
def test_create_agent(scenario):
    run_scenario(scenario, AgentDriver)


@each_scenario
def test_hand_built_graph_streaming_across_two_servers(scenario):
    run_scenario(scenario, StreamingGraphDriver, servers=2)
