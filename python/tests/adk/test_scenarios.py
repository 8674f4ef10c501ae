from adk.adk_driver import AdkDriver, StreamingAdkDriver
from scenarios.runner import each_scenario, run_scenario, scenarios_named


@each_scenario
def test_streaming_across_two_servers(scenario):
    run_scenario(scenario, StreamingAdkDriver, servers=2)


@scenarios_named("witnessed once, in order", "lineage runs both ways", "only our own approval", "in a warm process")
def test_on_one_server(scenario):
    run_scenario(scenario, AdkDriver)
