"""The lunar lander: Gymnasium's LunarLander-v3, with its reward taken apart into terms."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self

import gymnasium
import numpy as np

from simulator.common.errors import QscopeError
from simulator.common.settings import Setting, Values
from simulator.worlds.base import (
    GAMMA,
    MAX_STEPS,
    Action,
    Actions,
    Dynamics,
    Goal,
    Narrator,
    Outcome,
    Scoring,
)
from simulator.worlds.continuous import HOLD, Axis, Push, bounded
from simulator.worlds.lander.flight import FLEW_AWAY, Flight, LanderScene
from simulator.worlds.lander.settings import PHYSICS, WEIGHTS, FlightConditions
from simulator.worlds.task import amount
from simulator.worlds.world import ContinuousWorld

STOCK = FlightConditions(*(setting.default for setting in PHYSICS))
STOCK_GOAL = Goal(
    "it scores 200 or more on average, over 100 new flights with no random moves",
    lambda episode: episode.score,
    pass_mark=200,
    score_line=200,
)
EDITED_GOAL = STOCK_GOAL._replace(text=f"{STOCK_GOAL.text}, with the physics as set here")


class LanderNarrator(Narrator):
    def result(self, state: Any, action: int, outcome: Outcome) -> str:
        if outcome.detail == FLEW_AWAY:
            return "It flew away, which is charged as a crash."
        return super().result(state, action, outcome)


class Lander(ContinuousWorld):
    kind = "lander"
    about = "Land between the flags, gently and on little fuel: Gymnasium's LunarLander-v3."
    default_agent = "dqn"
    actions = Actions([
        Action("nothing", "fired no engine", "down", idle=True),
        Action("left", "pushed left", "left"),
        Action("main", "fired the main engine", "up"),
        Action("right", "pushed right", "right"),
    ])  # fmt: skip
    # Scaled for the slow last metre of a flight, where small differences decide the landing.
    axes = (
        Axis("x", "position across", -1, 1, 6, 8),
        Axis("y", "height", 0, 1.5, 6, 4),
        Axis("vx", "sideways speed", -1, 1, 6, 7),
        Axis("vy", "upward speed", -1.2, 0.3, 6, 8),
        Axis("θ", "angle", -0.6, 0.6, 6, 10),
        Axis("ω", "turning speed", -1, 1, 6, 5),
        Axis("leg R", "right leg down", -0.5, 1.5, 2, 2),
        Axis("leg L", "left leg down", -0.5, 1.5, 2, 2),
    )
    slice_axes = (4, 3)
    dynamics = Dynamics(Flight.restart, Flight.advance, compilable=False)
    physics: Flight
    frame_seconds = 0.02
    frame_limit = 1000
    term_names = tuple(WEIGHTS)
    narrator = LanderNarrator("landed", "landed off the pad", "crashed", "flew away")

    def __init__(self, **chosen: Any) -> None:
        self.physics = Flight()
        self.observation_space = gymnasium.spaces.Box(-100, 100, (len(self.axes),))
        super().__init__(**chosen)

    def declare(self) -> Sequence[Setting]:
        gamma = replace(GAMMA, default=0.985, scale="horizon")
        return gamma, *PHYSICS, *WEIGHTS.values(), HOLD, MAX_STEPS

    def configure(self, values: Values) -> None:
        self._values = dict(values)
        self.hold = self.physics.hold = values["hold"]
        weights = [values[setting.name] for setting in WEIGHTS.values()]
        self.weights = self.physics.weights = np.array(weights)
        self.physics.conditions = FlightConditions(
            *(values[name] for name in FlightConditions._fields)
        )
        goal = STOCK_GOAL if self.physics.conditions == STOCK else EDITED_GOAL
        self.scoring = Scoring("score", "Score", goal)

    @property
    def task(self) -> str:
        paid = dict(zip(WEIGHTS, self.weights, strict=True))
        rest, crash = amount(paid["at rest"]), amount(paid["crash"])
        fuel = amount(paid["main engine"] * self.hold)  # it is paid for each frame of a step
        hints = any(paid[each] for each in ("distance", "speed", "tilt", "legs"))
        return (
            f"Land between the flags. Landing pays {rest}, a crash {crash}, "
            f"main engine {fuel} a step{'; nearing pays too' if hints else ''}."
        )

    def reward_terms(self, state: Any, action: int, reward: float, detail: int) -> Sequence[float]:
        return self.physics.terms

    def scene(self, state: Any) -> LanderScene:
        return self.physics.scene()

    def placed(self, state: Any) -> Any:
        raise QscopeError("the lander cannot be placed: it has to fly there")

    def shoved(self, state: Any, push: Push) -> tuple[float, ...]:
        return self.physics.shove(*bounded(push))

    def clone(self) -> Self:
        # A copied LunarLander silently loses its state, so a clone gets a new one.
        return type(self)(**{name: self._values[name] for name in self.settings})
