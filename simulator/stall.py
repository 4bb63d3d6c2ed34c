"""When the distance from Q* stops falling: why, and what would get it going again."""

from typing import Any, NamedTuple

import numpy as np

from agents.rule import Array
from simulator.learners.schedules import FALLING
from simulator.rules.file import is_rule
from simulator.run import Run
from simulator.truth import Distance, Truth

CLOSE_ENOUGH = 0.02  # of the largest |Q*|
PROGRESS = 0.75  # over half the run, a distance that is not stalled falls below this share
RARE = 0.1  # of an even share of the tries
FORGETTING = 5  # after this many times 1/α tries, the starting value no longer matters


class Stall(NamedTuple):
    worst: Distance
    cause: str
    remedy: str
    help: str
    settings: dict[str, Any]


def has_stalled(steps: Array, sizes: Array, truth: Truth, effort: int) -> bool:
    """`steps` and `sizes` are the distance's samples since anything was last changed."""
    if len(steps) < 10 or steps[-1] - steps[0] < 2 * effort:
        return False
    done = (steps - steps[0]) / (steps[-1] - steps[0])
    before, lately = sizes[(done > 0.3) & (done < 0.55)], sizes[done > 0.8]
    large = lately.mean() > CLOSE_ENOUGH * truth.size
    return bool(large and len(before) and lately.mean() > PROGRESS * before.mean())


def diagnose(run: Run, truth: Truth, worst: Distance, tries: Array) -> Stall | None:
    """`tries` counts each pair's visits since anything was last changed."""
    settings, world, agent = run.settings, truth.world, run.agent
    if is_rule(agent.name):
        return None  # every cause below takes for granted that the rule is right
    pair = f"{world.place_name(worst.state)} {world.actions[worst.action].name}"
    is_table, count = agent.family == "table", tries[worst.state, worst.action]
    is_random = bool((world.model.probability.max(axis=2) < 1).any())
    if agent.on_policy and settings["epsilon"] > 0.01:
        return Stall(
            worst, f"{agent.title} values its own exploring, so it differs from Q* at {pair}.",
            "Lower ε", "Hold ε at 0.01, so that its policy is nearly greedy.", {"epsilon": 0.01},
        )  # fmt: skip
    rare = count < RARE * np.mean(tries[truth.judged])
    rare |= is_table and (not is_random or count * settings["alpha"] < FORGETTING)
    can_start_anywhere = "random_starts" in settings
    everywhere: dict[str, Any] = {"random_starts": True} if can_start_anywhere else {}
    everywhere |= {} if agent.on_policy else {"epsilon": 1.0}
    if rare and any(settings[name] != value for name, value in everywhere.items()):
        return Stall(
            worst, f"Stalled: {pair} is rarely tried.", "Explore all",
            "Start episodes anywhere" + ("." if agent.on_policy else ", and hold ε at 1."),
            everywhere,
        )  # fmt: skip
    if settings["alpha_schedule"] in FALLING and settings["alpha"] > settings["alpha_end"]:
        return None  # α is still on its way down
    cause = f"Stalled: with a constant α, {pair} keeps chasing chance."
    if is_table and is_random and settings["alpha_schedule"] != "visits":
        tip = "Give each pair its own α, which shrinks every time the pair is tried."
        return Stall(worst, cause, "Shrink α", tip, {"alpha_schedule": "visits"})
    if not is_table and settings["alpha"] > 1e-5:
        falling = {"alpha_schedule": "linear", "alpha_end": 0.0, "alpha_steps": 50_000}
        return Stall(worst, cause, "Shrink α", "Let α fall to 0 over 50,000 steps.", falling)
    return None
