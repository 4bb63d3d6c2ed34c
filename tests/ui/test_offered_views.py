"""Views say what they need, and are absent when a run does not offer it."""

import pytest
from actor_critic import ACTOR_CRITIC

from simulator.learners import AGENTS
from simulator.ui.app import page
from simulator.ui.panels.insets import insets_for
from simulator.ui.panels.side import PANELS, SidePanel


@pytest.fixture
def without_q(open_window, monkeypatch):
    monkeypatch.setitem(AGENTS, "actor-critic", ACTOR_CRITIC)
    return lambda world: open_window(world, "actor-critic")


@pytest.mark.parametrize(
    ("world", "views", "insets"),
    [
        ("gridworld", ["Policy", "Edit"], ["Steps an episode"]),
        ("gym:FrozenLake-v1", ["Policy"], ["Steps an episode"]),
        ("pendulum", ["Scene", "Policy map"], ["Policy slice", "Steps an episode"]),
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
