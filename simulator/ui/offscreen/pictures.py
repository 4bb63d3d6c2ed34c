"""Pictures of a world that somebody else's agent is acting in, so with no values on it."""

from dataclasses import replace
from typing import Any

from agents.rule import Array
from simulator.common.settings import Values
from simulator.common.words import brief
from simulator.explain.equation import Equation
from simulator.explain.step import Explanation, Move, describe
from simulator.run.run import Run
from simulator.run.setup import set_up
from simulator.run.timeline import Timeline
from simulator.session.viewer import view_of
from simulator.ui.context.playback import Shown
from simulator.ui.offscreen.stage import OffScreenStage, size_for
from simulator.worlds.source import name_like
from simulator.worlds.world import World

NO_UPDATE = Explanation(None, Equation(()))
AGE, SECONDS = 1.2, 1.0  # just after a step's motion has ended
VIDEO_BLOCK = 16  # encoders want sides that are multiples of this


class Pictures:
    def __init__(self, world: World, chosen: Values) -> None:
        self._world = world
        values = {name: each.default for name, each in world.settings.items()} | dict(chosen)
        # Painters read a world's settings from a run. This one never takes a step.
        agent = world.default_agent if world.actions.range else "q-learning"
        run = Run(set_up(name_like(world), agent, world.seed, values, world.layout))
        self._view = view_of(Timeline(run))
        width, height = size_for(world)
        size = width, height - height % VIDEO_BLOCK
        title = world.title or world.menu_name or world.kind.capitalize()
        self._stage = OffScreenStage(title, size, world_only=True)

    def of_start(self, state: Any) -> Array:
        scenes, seen = (self._world.scene(state),) * 2, self._world.observe(state)
        shown = Shown(None, scenes, seen, self._view.policy, AGE, SECONDS, True)
        return self._stage.draw(self._view, shown, "Start", "")

    def of_move(
        self, move: Move, steps: int, rewards: tuple[float, ...], total: float, score: float
    ) -> Array:
        """The world must still stand where the move led."""
        world = self._world
        move = replace(move, scene=world.scene(move.state))
        step = describe(world, move, NO_UPDATE, rewards, score)
        shown = Shown(step, step.scenes, step.next_state, self._view.policy, AGE, SECONDS, True)
        facts = f"It {world.actions.at(move.action).past} · reward {brief(step.reward)}"
        facts += f" · total reward {brief(total)}" + (step.ending and f" · {step.ending}")
        return self._stage.draw(self._view, shown, f"Step {steps:,}", facts)
