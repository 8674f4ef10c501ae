from openai_agents.agents_driver import RunnerDriver, StreamingDriver
from scenarios.runner import each_scenario, run_scenario, scenarios_named


@each_scenario
def test_streaming_across_two_servers(scenario):
    run_scenario(scenario, StreamingDriver, servers=2)


# Only this driver gives a sub-agent a history of its own.
@scenarios_named("witnessed once, in order", "sub-agent", "only our own approval")
def test_run(scenario):
    run_scenario(scenario, RunnerDriver)
