from openai_agents.agents_driver import RunnerDriver, StreamingDriver
from scenarios.runner import each_scenario, run_scenario


@each_scenario
def test_run(scenario):
    run_scenario(scenario, RunnerDriver)


@each_scenario
def test_streaming_across_two_servers(scenario):
    run_scenario(scenario, StreamingDriver, servers=2)
