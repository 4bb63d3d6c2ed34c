"""A new world declares its physics and its description, and learns with no hyperparameters."""

from types import SimpleNamespace

import gymnasium
import numpy as np
import pytest

from simulator import QscopeError, Run
from simulator.ui.painters import painter_of
from simulator.worlds import WORLDS
from simulator.worlds.base import Action, Actions, Dynamics, Narrator, Outcome
from simulator.worlds.continuous import Axis
from simulator.worlds.world import ContinuousWorld, FiniteWorld


class Stairs(FiniteWorld):
    kind, about = "stairs", "Three steps up pay 1."
    actions = Actions([Action("wait", "waited", "down"), Action("climb", "climbed", "up")])

    def configure(self, values):
        self.states = np.arange(4)
        self.terminal, self.payouts, self.pays_on_leaving = self.states == 3, np.zeros(4), False
        there = np.array([[0, 1], [1, 2], [2, 3], [3, 3]])[:, :, None]
        terms = np.zeros((4, 2, 1, 1))
        terms[2, 1] = 1
        self.build_model([1], there, terms, self.terminal[there], self.states[:1])


def slide(physics, state, action, rng):
    x = state[0] + (0.25 if action else -0.25)
    return Outcome((x, 0.0), float(x >= 1), abs(x) >= 1, 0, float(x >= 1))


class Puck(ContinuousWorld):
    kind, about = "puck", "Slide off the right end."
    actions = Actions([Action("left", "slid left", "left"), Action("right", "slid right", "right")])
    axes = Axis("x", "position", -1, 1, 8, 1), Axis("y", "height", -1, 1, 1, 1)
    slice_axes, frame_seconds, frame_limit = (0, 1), 0.1, 50
    dynamics = Dynamics(lambda physics, rng: (0.0, 0.0), slide, compilable=False)
    observation_space = gymnasium.spaces.Box(-1, 1, (2,))

    def configure(self, values):
        self.physics = None


@pytest.mark.parametrize(("world", "start", "steps"), [(Stairs, 0, 3), (Puck, (0, 0), 4)])
def test_it_learns_the_exact_value_from_general_defaults(monkeypatch, world, start, steps):
    monkeypatch.setitem(WORLDS, world.kind, world)
    run = Run(world.kind)
    run.train(4000)
    assert run.q_values(start)[1] == pytest.approx(0.9 ** (steps - 1), abs=0.01)
    assert run.step().story
    assert Run(world.kind, "dqn").step().story


def wobble(physics, state, action, rng):
    return Outcome((state[0], rng.choice((0.0, 0.1))), 0.0, True, 2, 0.0)


def start(physics, rng):
    return 0.0, 0.0


class Faulty(Puck):
    dynamics = Dynamics(start, wobble, compilable=True)
    narrator = Narrator("fell", "rose")


def test_the_usual_mistakes_are_named(monkeypatch):
    monkeypatch.setitem(WORLDS, "puck", Faulty)
    line = wobble.__code__.co_firstlineno + 1
    with pytest.raises(QscopeError, match=f"cannot compile test_new_world.py, line {line};"):
        Run("puck").train(100_000)
    with pytest.raises(QscopeError, match="detail 2, which no ending stands for"):
        Run("puck").step()


def test_the_window_names_a_missing_painter(monkeypatch):
    monkeypatch.setitem(WORLDS, "puck", Puck)
    context = SimpleNamespace(run=Run("puck"))
    with pytest.raises(QscopeError, match="puck has no painter"):
        painter_of(context)
