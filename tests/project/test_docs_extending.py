"""The examples of docs/extending.md, run as they are printed."""

import re
import sys
from types import ModuleType

import pytest
from numpy.testing import assert_allclose
from processes import ROOT

from simulator import Run
from simulator.engine.history import TOTAL
from simulator.learners import AGENTS
from simulator.ui.painters import PAINTERS
from simulator.ui.panels.insets import INSETS
from simulator.worlds import WORLDS

PAGE = (ROOT / "docs" / "extending.md").read_text(encoding="utf-8")
EXAMPLES = dict(re.findall(r"```python\n# (.*?)\n(.*?)```", PAGE, re.DOTALL))
# By hand, with γ = ½: the ends are 100 and 40, and a state is worth 0.9·best + 0.1·worst.
BESIDE_THE_ENDS = [50, 20]


@pytest.fixture
def install(monkeypatch, tmp_path):
    def run(example, module="example"):
        made, path = ModuleType(module), tmp_path / f"{module}.py"
        made.__file__ = str(path)
        path.write_text(EXAMPLES[example], encoding="utf-8")
        monkeypatch.setitem(sys.modules, module, made)
        exec(compile(EXAMPLES[example], path, "exec"), vars(made))

    yield run
    for registry in (AGENTS, WORLDS, PAINTERS):
        for name in ("cautious", "hill-climbing", "ladder", "puck"):
            registry.pop(name, None)
    INSETS[:] = [each for each in INSETS if each.name != "Rewards"]


def check_cautious(agent):
    run = Run("rover", agent, epsilon=1, alpha=0.5)
    run.train(3000)
    q = run.learner.estimate().q(run.world.states)
    assert_allclose([q[1, 0], q[4, 1]], BESIDE_THE_ENDS)
    assert q[2, 0] == pytest.approx(0.5 * (0.9 * q[1].max() + 0.1 * q[1].min()))
    assert q[2, 0] < 25
    assert "≠" not in str(run.step().equation)


def test_every_example_is_run_here():
    assert len(EXAMPLES) == PAGE.count("```python") == 12


def test_the_rule(tmp_path):
    (tmp_path / "cautious.py").write_text(EXAMPLES["cautious.py"])
    check_cautious(str(tmp_path / "cautious.py"))


def test_the_agent(install):
    install("cautious.py", "agents.cautious")
    install("the rule's registry line")
    check_cautious("cautious")


def test_the_world(install, open_window):
    install("simulator/worlds/ladder.py", "simulator.worlds.ladder")
    install("simulator/ui/painters/ladder.py", "simulator.ui.painters.ladder")
    install("the ladder's registry lines")
    run = Run("ladder", epsilon=1)
    run.train(3000)
    assert_allclose(run.q_values(0), [10 * 0.9**3, 1])
    assert run.solved()

    window = open_window("ladder")
    window.press("n")
    assert "From rung 0 it" in window.text()
    for view in window.painter.views():
        window.painter.view = view
        assert window.text()


@pytest.fixture
def puck(install):
    install("simulator/worlds/puck.py", "simulator.worlds.puck")
    install("simulator/ui/painters/puck.py", "simulator.ui.painters.puck")
    install("the puck's registry lines")


def test_the_continuous_world(puck, open_window):
    run = Run("puck", push=2)
    run.place((0.5, 0))
    assert_allclose(run.step("right").next_state, (0.52, 0.2))
    run.train(300_000)
    assert run.record.episodes[-50:, TOTAL].mean() > 70  # of 100; staying put earns 60
    assert run.solved()
    run.place((0.99, 0.9))
    assert "slid off to the right" in run.step("wait").story

    window = open_window("puck")
    window.press("left")
    assert "pushed left" in window.text()
    for view in window.painter.views():
        window.painter.view = view
        assert "Push" in window.text()


def test_the_learner(install, puck, open_window, tmp_path):
    install("simulator/learners/hill_climbing.py", "simulator.learners.hill_climbing")
    install("the learner's registry line")
    run = Run("puck", "hill-climbing")
    run.train(episodes=100)
    assert run.policy()((0.5, 0.5)) == 0 and run.policy()((-0.5, -0.5)) == 2
    run.save(tmp_path / "run.qscope")
    assert_allclose(Run.load(tmp_path / "run.qscope").learner.best, run.learner.best)

    window = open_window("puck", "hill-climbing")
    window.press("n", "n", "b")
    assert window.run.steps == 1 and "It learns when the episode ends." in window.text()


def test_the_panel(install, open_window):
    install("simulator/ui/panels/insets/rewards.py", "simulator.ui.panels.insets.rewards")
    install("the panel's registry line")
    window = open_window("gridworld:cliff", step_reward=-7, max_steps=2)
    window.click("inset", "menu Rewards")
    assert "No episode has finished yet." in window.text()
    window.press("up", "up")
    assert re.search("REWARDS.* −7 ", window.text())
