"""The same pendulum, hanging: it has to be swung up before it can be balanced."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from simulator.common.settings import Setting, Values
from simulator.worlds.base import (
    TIMED_OUT,
    Array,
    Dynamics,
    Episode,
    Goal,
    Scoring,
    with_defaults,
)
from simulator.worlds.continuous import Axis
from simulator.worlds.pendulum.motion import FRAME_SECONDS, TRACK, advance, start_hanging
from simulator.worlds.pendulum.world import CHARGE, Pendulum

UPRIGHT = 0.3
SECONDS, LAST_SECONDS = 15, 5

TRACK_CHARGE = replace(
    CHARGE,
    help="Every step costs something, so without a charge the agent would drive off the track on "
    "purpose. Leaving costs as much as the worst step repeated for ever: −π² / (1 − γ).",
    meaning=lambda on: "leaving costs −π² / (1 − γ)" if on else "driving off early now pays",
)


def _stays_up(from_step: int, episode: Episode) -> bool:
    angles = (state[2] for state in episode.states[from_step:])
    return episode.ending == TIMED_OUT and all(abs(angle) < UPRIGHT for angle in angles)


class SwingUp(Pendulum):
    about = "Swing a hanging pendulum up by pushing its cart, then balance it."
    # θ has an odd number of bins, so that one is upright: a table cannot balance on an edge.
    axes = (
        Axis("x", "cart position", -TRACK, TRACK, 6, 0.8),
        Axis("vx", "cart speed", -5, 5, 12, 0.5),
        Axis("θ", "angle", -math.pi, math.pi, 37, 4),  # the scale is of its sine and cosine
        Axis("ω", "angular speed", -8, 8, 21, 0.7),
    )
    dynamics = Dynamics(start_hanging, advance, compilable=True)
    frame_limit = round(SECONDS / FRAME_SECONDS)
    fallen_angle = None
    upright_angle = UPRIGHT
    shove_speed = 2.0

    def declare(self) -> Sequence[Setting]:
        settings = [TRACK_CHARGE if each is CHARGE else each for each in super().declare()]
        return with_defaults(settings, {"gamma": 0.95})

    def configure(self, values: Values) -> None:
        super().configure(values)
        from_step = round((SECONDS - LAST_SECONDS) / FRAME_SECONDS) // self.hold
        goal = Goal(
            f"it keeps |θ| < {UPRIGHT} for the last {LAST_SECONDS} of {SECONDS} seconds in 95 of "
            "100 new episodes with no random moves",
            partial(_stays_up, from_step),
            pass_mark=0.95,
            score_line=LAST_SECONDS,
        )
        self.scoring = Scoring("seconds upright", f"Seconds within {UPRIGHT} rad of upright", goal)

    def features(self, states: Array) -> Array:
        """θ jumps from π to −π at the bottom; its sine and cosine do not."""
        theta, scale = states[:, 2], self.axes[2].scale
        inputs = np.empty((len(states), 5), np.float32)
        inputs[:, :4] = super().features(states)
        inputs[:, 2], inputs[:, 4] = scale * np.sin(theta), scale * np.cos(theta)
        return inputs
