"""The lunar lander: Gymnasium's LunarLander-v3, with its reward taken apart into terms."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self

import gymnasium
import numpy as np

from simulator.common.errors import QscopeError
from simulator.common.settings import Setting, Values
from simulator.worlds.base import GAMMA, MAX_STEPS, Action, Dynamics, Goal, Outcome, Tuning
from simulator.worlds.continuous import HOLD, Axis, ContinuousWorld, Push, bounded
from simulator.worlds.lander.flight import FLEW_AWAY, Flight, LanderScene
from simulator.worlds.lander.settings import PHYSICS, WEIGHTS, FlightConditions

STOCK = FlightConditions(*(setting.default for setting in PHYSICS))
STOCK_GOAL = Goal(
    "its mean stock score over 100 fresh greedy flights is at least 200",
    lambda episode: episode.score,
    pass_mark=200,
    score_line=200,
)
EDITED_GOAL = STOCK_GOAL._replace(text=f"{STOCK_GOAL.text}, with the physics as set here")


class Lander(ContinuousWorld):
    kind = "lander"
    about = "Land between the flags, gently and on little fuel: Gymnasium's LunarLander-v3."
    default_agent = "dqn"
    actions = (
        Action("nothing", "fired no engine", "down", idle=True),
        Action("left", "pushed left", "left"),
        Action("main", "fired the main engine", "up"),
        Action("right", "pushed right", "right"),
    )
    # Scaled for the slow last metre of a flight, where small differences decide the landing.
    axes = (
        Axis("x", "position across", -1, 1, 6, 8),
        Axis("y", "height", 0, 1.5, 6, 4),
        Axis("vx", "speed across", -1, 1, 6, 7),
        Axis("vy", "speed up", -1.2, 0.3, 6, 8),
        Axis("θ", "angle", -0.6, 0.6, 6, 10),
        Axis("ω", "angular speed", -1, 1, 6, 5),
        Axis("leg R", "right leg down", -0.5, 1.5, 2, 2),
        Axis("leg L", "left leg down", -0.5, 1.5, 2, 2),
    )
    slice_axes = (4, 3)
    dynamics = Dynamics(Flight.restart, Flight.advance, compilable=False)
    physics: Flight
    frame_seconds = 0.02
    frame_limit = 1000
    term_names = tuple(WEIGHTS)
    endings = ("landed", "landed off the pad", "crashed", "flew away")
    score_name, score_title = "stock score", "Stock return, undiscounted"
    goal = STOCK_GOAL
    tuning = {
        "table": Tuning(
            {"hold": 4, "alpha": 0.2, "epsilon_end": 0.05, "epsilon_steps": 50_000},
            effort=60_000,
            caveat="A table is hopeless here. Even six coarse bins for each number make 186,624 "
            "cells, and no cell learns from its neighbours. DQN generalises between them.",
        ),
        "network": Tuning(
            {"hold": 4, "alpha": 0.007, "alpha_end": 0.0001, "alpha_steps": 60_000,
             "epsilon_steps": 1200, "batch": 192, "tau": 0.15},
            effort=8000,
        ),
    }  # fmt: skip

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
        self.goal = STOCK_GOAL if self.physics.conditions == STOCK else EDITED_GOAL

    def reward_terms(self, state: Any, action: int, reward: float, detail: int) -> Sequence[float]:
        return self.physics.terms

    def narrate(self, state: Any, action: int, outcome: Outcome) -> str:
        if outcome.detail == FLEW_AWAY:
            return "It flew away, which is charged as a crash."
        return super().narrate(state, action, outcome)

    def scene(self, state: Any) -> LanderScene:
        return self.physics.scene()

    def placed(self, state: Any) -> Any:
        raise QscopeError("the lander cannot be placed: it has to fly there")

    def shoved(self, state: Any, push: Push) -> tuple[float, ...]:
        return self.physics.shove(*bounded(push))

    def state_dict(self) -> Any:
        return self.physics.journal()

    def load_state_dict(self, state_dict: Any) -> None:
        self.physics.replay(state_dict)

    def clone(self) -> Self:
        # A copied LunarLander silently loses its state, so a twin gets a new one.
        return type(self)(**{name: self._values[name] for name in self.settings})
