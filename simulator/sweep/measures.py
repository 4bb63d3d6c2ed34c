"""What many runs can be measured by, under the names that `sweep --measure` takes."""

from collections.abc import Sequence

import numpy as np

from agents.rule import Array
from simulator.analysis.curves import BEST_ARM, REGRET, Measure, measures
from simulator.common.errors import QscopeError
from simulator.engine.history import DISCOUNTED, LENGTH, SCORE, TOTAL
from simulator.evaluation.exact_solution import ExactSolution
from simulator.learners.base import Learner
from simulator.run.setup import Setup
from simulator.sweep.scores import with_means
from simulator.worlds.world import FiniteWorld

NAMES = {DISCOUNTED: "return", TOTAL: "total", SCORE: "score", LENGTH: "length"}
OF_THE_AGENT = -1  # in place of a column: it is read from the agent, not from its episodes
DISTANCE = Measure(
    "Distance from Q*",
    "The largest gap between a learned Q(s,a) and its exact value. At 0 all is learned.",
    OF_THE_AGENT, "", False,
)  # fmt: skip
DISTANCE_OF_V = DISTANCE._replace(
    name="Distance from V*",
    about="The largest gap between a learned V(s) and its exact value. At 0 all is learned.",
)
RMS_ERROR = Measure(
    "RMS error of V",
    "The typical gap between a state's learned value and its exact one: the root of the mean "
    "square, over the states where the episode goes on.",
    OF_THE_AGENT, "", False,
)  # fmt: skip
BEST_ACTION = Measure(
    "Best action taken, %",
    "The share of moves, random ones included, on which it did what the best policy would.",
    OF_THE_AGENT, "", False,
)  # fmt: skip
WRONG_START = Measure(
    "Wrong move from the start, %",
    "The share of its moves from a start state, random ones included, that the best policy would "
    "not make.",
    OF_THE_AGENT, "", False,
)  # fmt: skip


def measures_for(setup: Setup) -> dict[str, Measure]:
    """The most telling first."""
    world, agent = setup.world, setup.agent
    found = {NAMES[each.column]: each for each in measures(world, not agent.acts)}
    if not world.finite:
        return found
    gap = DISTANCE if world.has_choices else DISTANCE_OF_V
    distance = {"distance": gap} if agent.learns_q else {}
    if world.one_step:
        of_pulls = {"best-action": BEST_ARM, "regret": REGRET} if agent.acts else {}
        return found | of_pulls | distance
    if not world.has_choices:  # every agent collects the same, and only its values differ
        return {"rms-error": RMS_ERROR} | found | distance
    found |= {**distance, "rms-error": RMS_ERROR} if agent.learns_q else {}
    if agent.acts and agent.tabular:
        found |= {"best-action": BEST_ACTION, "wrong-start": WRONG_START}
    return found


def measure_named(setup: Setup, name: str | None) -> Measure:
    """With no name, the most telling."""
    found = measures_for(setup)
    if name and name not in found:
        raise QscopeError(
            f"{setup.agent.title} on {setup.source.title} has no measure '{name}'; "
            f"it has {', '.join(found)}"
        )
    return found[name or next(iter(found))]


def lower_is_better(measure: Measure) -> bool:
    return measure in (DISTANCE, DISTANCE_OF_V, RMS_ERROR, WRONG_START, REGRET)


def exact_q_for(world: FiniteWorld, seeds: Sequence[int]) -> Array:
    """Each seed's Q* in a `seeded` world. Nothing follows its step, so Q* is the mean reward."""
    assert world.one_step
    return np.asarray((world.model.probability * world.rewards_for(seeds)).sum(axis=-1))


class Readings:
    """A measure that is read from the agent at each point of a curve."""

    def __init__(self, measure: Measure, solution: ExactSolution) -> None:
        self._measure, self._solution, world = measure, solution, solution.world
        self.of_visits = measure in (BEST_ACTION, WRONG_START)
        # A terminal state offers no choice, so its exit is not counted.
        self._states = ~world.terminal & solution.judged.any(axis=1)
        moves, counted = ~world.terminal[:, None] & world.allowed, solution.best
        if measure == WRONG_START:
            starts = np.isin(np.arange(len(moves)), world.model.starts)
            moves, counted = moves & starts[:, None], ~counted
        self._counted = np.array([moves & counted, moves], float).reshape(2, -1)

    def take(self, learner: Learner, seed: int) -> Array:
        policy, states = learner.policy(frozen=False), np.arange(len(self._solution.q))
        if self.of_visits:
            table = policy.visits(states)
        elif policy.estimate:
            table = policy.estimate.q(states)
        else:
            table = policy.learned_v(states) if self._measure == RMS_ERROR else None
        if table is None:
            raise QscopeError("this agent learns no values to measure")
        return self.of(np.reshape(table, (1, len(states), -1)), np.array([seed]))

    def of(self, tables: Array, seeds: Array) -> Array:
        """A column for each table and its run's seed: the moves that count and all the moves, or
        else its error."""
        solution, exact = self._solution, self._solution.q
        if self.of_visits:
            return np.asarray(self._counted @ tables.reshape(-1, exact.size).T)
        if solution.world.seeded and len(seeds):
            different, which = np.unique(seeds, return_inverse=True)
            exact = exact_q_for(solution.world, different.tolist())[which]
        if self._measure == RMS_ERROR:
            errors = tables.max(axis=-1)[:, self._states] - exact.max(axis=-1)[..., self._states]
            return np.asarray(np.sqrt((errors**2).sum(axis=1) / max(errors.shape[1], 1))[None])
        errors = np.subtract(tables, exact, out=np.zeros(tables.shape), where=solution.judged)
        return np.asarray(np.abs(errors).max(axis=(1, 2))[None])

    def scores(self, taken: Array) -> Array:
        """From such columns, indexed [number, run, point]."""
        if not self.of_visits:
            return with_means(taken[0])
        counted, moves = np.diff(taken, prepend=0)
        shares = np.full(moves.shape, 100.0 * (self._measure == BEST_ACTION))
        return with_means(np.divide(100 * counted, moves, out=shares, where=moves > 0))
