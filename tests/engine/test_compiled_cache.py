"""Loops that were compiled at different launches, and then meet in one."""

from processes import output_of

from simulator import Run

TRAIN = """
import sys
from simulator import Run
for agent in sys.argv[1:]:
    run = Run("gridworld:cliff", agent, epsilon=0.1)
    run.speed_up()()
    run.train(5000)
    print(run.learner.estimate().values.sum())
"""


def test_each_agent_keeps_its_own_rule(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    agents, plain = ("q-learning", "sarsa"), []
    for agent in agents:
        output_of("-c", TRAIN, agent)
        run = Run("gridworld:cliff", agent, epsilon=0.1)
        run.train(5000)
        plain.append(run.learner.estimate().values.sum())
    assert list(map(float, output_of("-c", TRAIN, *agents).split())) == plain
