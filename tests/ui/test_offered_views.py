"""Views say what they need, and are absent when a run does not offer it."""

import pytest
from actor_critic import SMALL_CRITIC

from agents.exploration import GREEDY
from simulator.explain.equation import Equation
from simulator.explain.step import Explanation
from simulator.learners import AGENTS
from simulator.learners.base import ActingLearner, AgentKind
from simulator.learners.policy import Policy
from simulator.ui.app import page
from simulator.ui.panels.insets import insets_for
from simulator.ui.panels.side import PANELS, SidePanel


@pytest.fixture
def without_q(open_window, monkeypatch):
    monkeypatch.setitem(AGENTS, "small-critic", SMALL_CRITIC)
    return lambda world: open_window(world, "small-critic")


@pytest.mark.parametrize(
    ("world", "views", "insets"),
    [
        ("gridworld", ["Policy", "Edit"], ["Steps an episode"]),
        ("gym:FrozenLake-v1", ["Policy"], ["Steps an episode"]),
        ("pendulum", ["Scene", "Policy map"], ["Best action", "Steps an episode"]),
    ],
)
def test_an_agent_without_q_shows_its_policy_instead(without_q, world, views, insets):
    window = without_q(world)
    assert list(window.painter.views()) == views
    offered = {each.name for each in insets_for(window.run)}
    assert offered >= set(insets) and not any("Q" in name or "V " in name for name in offered)
    assert window.ui.find("epsilon") is None and window.ui.find("alpha decay") is None


def test_its_policy_starts_as_a_tie_and_turns_to_the_action_that_paid(without_q):
    window = without_q("rover")
    assert window.hover_text("card 1 0").endswith("left: 50%\nright: 50%")
    window.drag("agent on stage", window.painter.centre(0))
    window.press("left")  # collects the reward, so that V there is above 0
    window.drag("agent on stage", window.painter.centre(1))
    window.click("act left")
    assert window.hover_text("card 1 0").endswith("left: 100%\nright: 0%")


def test_hiding_answers_works_without_q(without_q):
    window = without_q("rover")
    window.press("h", "n")
    assert window.ui.find("update guess")


def test_a_new_panel_is_one_line_and_shows_only_where_it_applies(open_window, monkeypatch):
    def draw_steps(context, rect):
        context.ui.card(rect, f"{context.run.steps} steps taken")

    panel = SidePanel("steps", draw_steps, lambda run: run.world.finite)
    monkeypatch.setattr(page, "PANELS", [*PANELS, panel])
    window = open_window("rover")
    window.press("n", "n")
    assert "2 STEPS TAKEN" in window.text()
    window.click("Pendulum")
    assert "STEPS TAKEN" not in window.text()


class NoPush(Policy):
    def choices(self, states):
        raise AssertionError("a continuous action has no choices")

    def best_action(self, state, rng):
        return (0.0,), GREEDY


class Idle(ActingLearner):
    def configure(self, values, effect):
        pass

    def choose(self, state, rates):
        return (0.0,), GREEDY

    def learn(self, step, rates):
        return True

    def explain(self):
        return Explanation(None, Equation((), remark="It never learns."))

    def policy(self, frozen=True):
        return NoPush()

    def arrays(self):
        return {}


def test_a_continuous_action_without_q_leaves_the_scene_and_the_story(open_window, monkeypatch):
    kind = AgentKind(
        "idle", "Idle", "", [], lambda world, _, rng: Idle(world, rng), continuous=True
    )
    monkeypatch.setitem(AGENTS, "idle", kind)
    window = open_window("linear", "idle")
    window.press("h", "n")
    text = window.text()
    assert "It never learns." in text and "this episode" in text
    assert "learned gain" not in text and window.ui.find("action curve") is None
    assert list(window.painter.views()) == ["Phase portrait"]
