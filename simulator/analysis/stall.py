"""When the distance from Q* stops falling: why, and what would get it going again."""

from typing import Any, NamedTuple

import numpy as np

from agents.behaviour import EPSILON_GREEDY, SOFTMAX
from agents.bellman import backup
from agents.exploration import action_probabilities
from agents.rule import Array
from simulator.common.settings import Values
from simulator.common.words import brief
from simulator.engine.schedules import FALLING
from simulator.evaluation.exact_solution import Distance, ExactSolution
from simulator.learners.exploring import TEMPERATURE, exploration_of
from simulator.learners.own_rule.file import is_rule
from simulator.learners.policy import Estimate
from simulator.learners.ranking import acting_chances
from simulator.run.run import Run

CLOSE_ENOUGH = 0.02  # of the largest |Q*|
PROGRESS = 0.75  # over half the run, a distance that is not stalled falls below this share
RARE = 0.1  # of an even share of the tries
FORGETTING = 5  # after this many times 1/α tries, the starting value no longer matters
FEW, MANY = 20, 1000  # tries: too few under any α, and too many to call rare


class Stall(NamedTuple):
    worst: Distance
    cause: str
    remedy: str = ""  # if there is one
    help: str = ""
    settings: Values = {}
    rarely_tried: bool = False  # whether too little exploring is the cause


def has_stalled(steps: Array, sizes: Array, solution: ExactSolution, effort: int) -> bool:
    """`steps` and `sizes` are the distance's samples since anything was last changed."""
    if len(steps) < 10 or steps[-1] - steps[0] < 2 * effort:
        return False
    done = (steps - steps[0]) / (steps[-1] - steps[0])
    before, lately = sizes[(done > 0.3) & (done < 0.55)], sizes[done > 0.8]
    large = lately.mean() > CLOSE_ENOUGH * solution.size
    return bool(large and len(before) and lately.mean() > PROGRESS * before.mean())


def diagnose(run: Run, solution: ExactSolution, worst: Distance, tries: Array) -> Stall | None:
    """`tries` counts each pair's visits since anything was last changed."""
    settings, world, agent = run.settings, solution.world, run.agent
    estimate = run.learner.estimate(frozen=False)
    # Every cause below assumes Q values, a correct rule, exploring by Q, and a schedule for α.
    if not estimate or is_rule(agent.name) or not {"epsilon", "alpha_schedule"} <= settings.keys():
        return None
    pair = world.place_name(worst.state)
    if world.has_choices:
        pair += f" {world.action_name(worst.state, worst.action)}"
    is_table, count = agent.tabular, tries[worst.state, worst.action]
    is_random = _is_random(solution)
    by_visits = settings["alpha_schedule"] == "visits"
    unlearned = is_table and not by_visits and count * settings["alpha"] < FORGETTING
    seldom = count < RARE * np.mean(tries[solution.judged])
    if unlearned and count >= MANY and not seldom and settings["alpha_schedule"] == "constant":
        cause = f"Stalled: α is too small to move {pair}."
        return Stall(worst, cause, "Raise α", "Hold α at 0.1.", {"alpha": 0.1})
    untried = count < FEW or (unlearned and count < MANY)
    if (
        agent.on_policy
        and world.has_choices
        and not untried
        and _exploring_explains(estimate, settings, solution, worst, tries)
    ):
        cause = f"{agent.title} allows for its random moves, so it differs from Q* at {pair}."
        return _explore_less(settings, worst, cause)
    # A network favours what it sees most. A table needs only enough tries of each pair.
    if untried or (seldom and (unlearned or count < MANY or not is_table)):
        visits = estimate.visits([worst.state])
        never = visits is not None and not visits[0, worst.action]
        cause = f"Stalled: {pair} {'has never been' if never else 'is rarely'} tried."
        stall = _explore_all(run, worst, cause)
        if stall.remedy or untried:
            return stall
    elif is_table and not (is_random or unlearned or agent.on_policy):
        # In a deterministic world, a well-tried pair is wrong only if the next state's values are.
        return _explore_all(run, worst, f"Stalled: what follows {pair} is rarely tried.")
    if settings["alpha_schedule"] in FALLING and settings["alpha"] > settings["alpha_end"]:
        return None  # α is still on its way down
    cause = f"Stalled: with a constant α, {pair} keeps jumping with its luck."
    if is_table and is_random and not by_visits:
        tip = "Give each action in each state its own α, which shrinks every time it is tried."
        return Stall(worst, cause, "Shrink α", tip, {"alpha_schedule": "visits"})
    if not is_table and settings["alpha"] > 1e-5:
        cause = cause if is_random else f"Stalled: with a constant α, {pair} never settles."
        falling = {"alpha_schedule": "linear", "alpha_end": 0.0, "alpha_steps": 50_000}
        return Stall(worst, cause, "Shrink α", "Let α fall to 0 over 50,000 steps.", falling)
    return None


def _exploring_explains(
    estimate: Estimate, settings: Values, solution: ExactSolution, worst: Distance, tries: Array
) -> bool:
    """Whether random moves account for the error, on average or by the luck of the latest ones."""
    from simulator.evaluation import exact

    world, pair = solution.world, (worst.state, worst.action)
    model, allowed, gamma = world.model, world.allowed, settings["gamma"]
    method, states = exploration_of(settings).method, np.arange(model.size)
    q, acting = estimate.q(states), acting_chances(estimate, states, settings)
    is_random = method == SOFTMAX or (method == EPSILON_GREEDY and settings["epsilon"])
    if not is_random or q[pair] > solution.q[pair]:
        return False
    at_best = action_probabilities(world.masked(solution.best), settings["epsilon"])
    values = exact.policy_values(model, acting if method == SOFTMAX else at_best, gamma)
    if solution.q[pair] - backup(model, values, gamma)[pair] > worst.size / 2:
        return True
    # In a deterministic world, only a random a′ keeps a well-tried value from its mean target.
    targets = backup(model, (acting * np.where(allowed, q, 0)).sum(axis=1), gamma)
    tried = allowed & (tries >= FEW)
    luck = np.abs(q[tried] - targets[tried]).max(initial=0)
    return bool(tries[pair] >= MANY and not _is_random(solution) and luck > worst.size / 4)


def _is_random(solution: ExactSolution) -> bool:
    model, allowed = solution.world.model, solution.world.allowed
    return bool((model.probability.max(axis=2)[allowed] < 1).any() or model.spread.any())


def _explore_less(settings: Values, worst: Distance, cause: str) -> Stall:
    if exploration_of(settings).method == SOFTMAX:
        if (cooler := settings["temperature"] / 10) < TEMPERATURE.low:
            return Stall(worst, cause)
        tip = f"Set τ to {brief(cooler)}, so that it takes its best guess more often."
        return Stall(worst, cause, "Lower τ", tip, {"temperature": cooler})
    if settings["epsilon"] <= 0.01:
        return Stall(worst, cause)
    tip = "Hold ε at 0.01, so that it makes hardly any random moves."
    return Stall(worst, cause, "Lower ε", tip, {"epsilon": 0.01})


def _explore_all(run: Run, worst: Distance, cause: str) -> Stall:
    """Offers random starts and ε = 1, as far as they apply and are not yet set."""
    settings, starts = run.settings, run.setup.declared.get("random_starts")
    wanted: dict[str, Any] = {}
    ways = []
    if starts and starts.applies(settings) and not settings["random_starts"]:
        wanted["random_starts"] = True
        ways.append("start episodes anywhere")
    may_explore = run.world.has_choices and not run.agent.on_policy
    if may_explore and exploration_of(settings).method != EPSILON_GREEDY:
        wanted |= {"exploration": "epsilon-greedy", "epsilon": 1.0}
        ways.append("make every move at random: ε-greedy, with ε held at 1")
    elif may_explore and settings["epsilon"] < 1:
        wanted["epsilon"] = 1.0
        ways.append("hold ε at 1")
    if not wanted:
        return Stall(worst, cause, rarely_tried=True)
    return Stall(worst, cause, "Explore all", f"{', and '.join(ways).capitalize()}.", wanted, True)
