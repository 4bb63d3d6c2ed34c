"""Ready-made variants of the worlds: a map file, a bundle of settings, or both."""

from collections.abc import Callable
from typing import NamedTuple

from simulator.common.settings import Values
from simulator.worlds.gridworld.maze import RandomMaze
from simulator.worlds.pendulum.swing_up import SwingUp
from simulator.worlds.world import World


class BookFigure(NamedTuple):
    """What Many runs opens on."""

    measure: str
    agents: tuple[str, str]  # any other agent is compared with the second
    runs: int
    episodes: int
    caption: str


class Preset(NamedTuple):
    name: str
    title: str
    about: str
    map_name: str = ""  # in assets/maps or, for an MDP, assets/mdps
    settings: Values = {}
    build: Callable[..., World] | None = None  # in place of its kind's class
    figure: BookFigure | None = None


def _grid(name: str, title: str, about: str) -> Preset:
    return Preset(f"gridworld:{name}", title, about, f"{name}.txt")


# A kind's first preset is its default, and has the kind's own name or has it as an alias.
PRESETS = {
    preset.name: preset
    for preset in (
        Preset(
            "gridworld", "Berkeley 4×3", "A slippery grid with a wall, a goal and a pit.",
            "berkeley.txt",
        ),
        _grid(
            "russell-norvig", "Russell & Norvig 4×3",
            "As in their 3rd edition: no discount, and a small cost for each step.",
        ),
        _grid("bridge", "Bridge", "A bridge to +10, so slippery that the near +1 is better."),
        _grid(
            "discount", "Discount grid",
            "A near +1 and a far +10, each by a risky or a safe way. γ and slip decide.",
        ),
        _grid("5x5", "Sutton & Barto 5×5", "Two jumps that pay, edges that cost, and no end."),
        _grid("cliff", "Cliff walk", "The shortest way runs along a cliff: SARSA keeps clear."),
        _grid("windy", "Windy grid", "A crosswind pushes the agent past the goal."),
        _grid("maze", "Dyna maze", "One far reward, which planning spreads much faster."),
        _grid("frozen-lake", "Frozen lake 4×4", "Ice with holes: two moves in three slip."),
        _grid("frozen-lake-8x8", "Frozen lake 8×8", "A wider lake, where patience pays."),
        _grid("four-rooms", "Four rooms", "Narrow doors that a random walk rarely finds."),
        Preset(
            "gridworld:random-maze", "Random maze", "A maze of any size, drawn from a seed.",
            settings={"gamma": 1.0, "slip": 0.0, "step_reward": -1.0, "reward_on": "arrival"},
            build=RandomMaze,
        ),
        Preset(
            "mdp:racing", "Racing car", "Going fast pays double, until the engine overheats.",
            "racing.csv",
        ),
        Preset(
            "mdp:random-walk", "Random walk",
            "No choices, only values to learn: TD(0) against Monte Carlo.", "random-walk.csv",
            figure=BookFigure(
                "rms-error", ("q-learning", "monte-carlo"), 100, 100,
                "With one action, Q-learning and SARSA are both TD(0).",
            ),
        ),
        Preset(
            "mdp:max-bias", "Maximisation bias",
            "The best of ten noisy guesses looks too good, which fools Q-learning.", "max-bias.csv",
            figure=BookFigure(
                "wrong-start", ("q-learning", "double-q"), 1000, 300,
                "The wrong move is left, from A to B.",
            ),
        ),
        Preset("pendulum", "Balance", "Keep a pendulum upright by pushing its cart."),
        Preset(
            "pendulum:swing-up", "Swing-up", "It starts hanging: swing it up, then balance it.",
            build=SwingUp,
        ),
        Preset("lander", "Calm weather", "Gymnasium's LunarLander-v3, unchanged."),
        # Two thirds of Gymnasium's usual wind, in which DQN only hovers about the pass mark.
        Preset(
            "lander:windy", "Windy", "Gymnasium's own gusts, which the agent cannot see.",
            settings={"wind": 10.0, "turbulence": 1.0, "gamma": 0.99},
        ),
        Preset(
            "lander:lecture", "Lecture's rewards", "A crash costs 140, as in the lecture notes.",
            settings={"crash_reward": -140.0},
        ),
        Preset(
            "lander:thrifty", "Costly fuel",
            "A bad reward: braking costs more than crashing, so it learns to drop like a stone.",
            settings={"main_engine_reward": -10.0},
        ),
        Preset("helicopter", "With a hint", "The lecture's rewards, and a charge for drifting."),
        Preset(
            "helicopter:lecture", "Lecture's rewards",
            "Only +1 for each second in the box and −1000 for a crash, so it learns more slowly.",
            settings={"shaping": False},
        ),
        Preset("linear", "Stable", "A slow inward spiral, with the whole state in view."),
        Preset(
            "linear:unstable", "Unstable A",
            "An outward spiral: left alone, the state grows. It must learn to hold it.",
            settings={"a11": 1.05, "a22": 1.05},
        ),
        Preset(
            "linear:out-of-reach", "Unstable, out of reach",
            "s₁ grows and no action touches it. Every true value is infinite, so Q runs away.",
            settings={"a11": 1.2, "a12": 0.0, "a22": 0.8},
        ),
        Preset(
            "linear:mixed", "C mixes the state",
            "It sees two blends of s₁ and s₂. Nothing is lost, so it learns the same control.",
            settings={"c12": 0.5, "c21": -1.0},
        ),
        Preset(
            "linear:hidden", "C hides s₂",
            "It sees only s₁, so it works out s₂ from its memory of the step before.",
            settings={"c22": 0.0},
        ),
    )
}  # fmt: skip
ALIASES = {
    "gridworld:berkeley": "gridworld",
    "gridworld:frozen-lake-4x4": "gridworld:frozen-lake",
    "mdp": "mdp:racing",
}


def kind_of(name: str) -> str:
    return name.partition(":")[0]


def figure_of(name: str) -> BookFigure | None:
    return PRESETS[name].figure if name in PRESETS else None


def presets_of(kind: str) -> list[Preset]:
    return [preset for name, preset in PRESETS.items() if kind_of(name) == kind]
