"""What can be changed about the lander: its surroundings, and what it is paid for."""

from typing import NamedTuple

from simulator.common.settings import Effect, Setting
from simulator.common.words import brief

ENGINES = ("none", "left", "main", "right")  # in the order of the actions that fire them


class FlightConditions(NamedTuple):
    """The physics in force. Its fields are the settings in `PHYSICS`."""

    gravity: float
    wind: float
    turbulence: float
    failed_engine: str


# The ranges are those that Gymnasium allows or recommends.
PHYSICS = (
    Setting(
        "gravity", "Gravity", 10.0,
        "How hard the lander is pulled down, in m/s². The usual lander has 10; the Moon has 1.6.",
        low=1, high=11.9, effect=Effect.PHYSICS, fold="Physics",
        meaning=lambda gravity: f"{brief(gravity / 10, 2)} × the usual pull",
    ),
    Setting(
        "wind", "Wind", 0.0,
        "The strength of sideways gusts, in newtons, which blow until a leg touches the ground. "
        "The agent cannot see them.",
        high=20, effect=Effect.PHYSICS,
        meaning=lambda wind: f"gusts of up to {brief(wind)} N" if wind else "still air",
    ),
    Setting(
        "turbulence", "Turbulence", 0.0,
        "The strength of gusts that twist the lander, in newton metres.",
        high=2, effect=Effect.PHYSICS, fold="Physics",
        meaning=lambda twist: f"twists of up to {brief(twist)} N m" if twist else "no twisting",
    ),
    Setting(
        "failed_engine", "Failed engine", "none",
        "The agent can still choose this action, but nothing fires and no fuel is paid for.",
        choices=("none", "main", "left", "right"), effect=Effect.PHYSICS,
        meaning=lambda name: "every engine works" if name == "none" else f"'{name}' does nothing",
    ),
)  # fmt: skip


def _weight(name: str, label: str, stock: float, most: float, paid: str, note: str) -> Setting:
    return Setting(
        f"{name}_reward", label, stock, f"The reward {paid}. {note}",
        low=-most, high=most, effect=Effect.ANSWER, fold="Rewards",
        meaning=lambda weight: f"{brief(weight, signed=True)} {paid}" if weight else "not counted",
    )  # fmt: skip


# By the name of the term that each weighs. The defaults are Gymnasium's.
WEIGHTS = {
    "distance": _weight(
        "nearer",
        "Nearing the pad",
        100.0,
        500,
        "for each unit nearer",
        "Moving away costs the same.",
    ),
    "speed": _weight(
        "slower", "Slowing down", 100.0, 500, "for each unit slower", "Speeding up costs the same."
    ),
    "tilt": _weight(
        "level", "Levelling", 100.0, 500, "for each radian straighter", "Tilting costs the same."
    ),
    "legs": _weight(
        "leg", "A leg down", 10.0, 100, "when a leg touches", "Lifting the leg costs the same."
    ),
    "main engine": _weight(
        "main_engine",
        "Main engine",
        -0.3,
        10,
        "for each frame it fires",
        "This is the cost of fuel.",
    ),
    "side engine": _weight(
        "side_engine",
        "Side engines",
        -0.03,
        1,
        "for each frame one fires",
        "This is the cost of fuel.",
    ),
    "at rest": _weight(
        "rest", "Coming to rest", 100.0, 500, "for coming to rest", "It counts off the pad too."
    ),
    "crash": _weight(
        "crash", "Crashing", -100.0, 1000, "for a crash", "Flying off the side counts as one."
    ),
}
