"""What many runs can be measured by, under the names that `sweep --measure` takes."""

import numpy as np

from agents.rule import Array
from simulator.analysis.curves import Measure, measures
from simulator.common.errors import QscopeError
from simulator.engine.history import DISCOUNTED, LENGTH, SCORE, TOTAL
from simulator.evaluation.exact_solution import ExactSolution
from simulator.learners.base import Learner
from simulator.run.setup import Setup
from simulator.sweep.scores import with_means

NAMES = {DISCOUNTED: "return", TOTAL: "total", SCORE: "score", LENGTH: "length"}
OF_THE_AGENT = -1  # in place of a column: it is read from the agent, not from its episodes
DISTANCE = Measure(
    "Distance from Q*",
    "The largest gap between a learned Q(s,a) and its exact value. At 0 all is learned.",
    OF_THE_AGENT, "", False,
)  # fmt: skip
BEST_ACTION = Measure(
    "Best action taken, %",
    "The share of moves, random ones included, on which it did what the best policy would.",
    OF_THE_AGENT, "", False,
)  # fmt: skip


def measures_for(setup: Setup) -> dict[str, Measure]:
    """The most telling first."""
    found = {NAMES[each.column]: each for each in measures(setup.world, not setup.agent.acts)}
    if setup.world.finite:
        found["distance"] = DISTANCE
        if setup.agent.acts and setup.agent.tabular:
            found["best-action"] = BEST_ACTION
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
    return measure == DISTANCE


class Readings:
    """A measure that is read from the agent at each point of a curve."""

    def __init__(self, measure: Measure, solution: ExactSolution) -> None:
        self._solution, self.of_visits = solution, measure == BEST_ACTION
        # A terminal state offers no choice, so its exit is not counted.
        moves = np.broadcast_to(~solution.world.terminal[:, None], solution.best.shape)
        self._counted = np.array([moves & solution.best, moves], float).reshape(2, -1)

    def take(self, learner: Learner) -> Array:
        if (estimate := learner.estimate(frozen=False)) is None:
            raise QscopeError("this agent has no Q values to measure")
        read = estimate.visits if self.of_visits else estimate.q
        return self.of(np.asarray(read(np.arange(len(self._solution.q))))[None])

    def of(self, tables: Array) -> Array:
        """A column for each table: its best moves and all its moves, or else its distance."""
        if self.of_visits:
            return np.asarray(self._counted @ tables.reshape(-1, self._solution.q.size).T)
        return np.asarray(np.abs(self._solution.errors(tables)).max(axis=(1, 2))[None])

    def scores(self, taken: Array) -> Array:
        """From such columns, indexed [number, run, point]."""
        if not self.of_visits:
            return with_means(taken[0])
        best, moves = np.diff(taken, prepend=0)
        shares = np.full(moves.shape, 100.0)
        return with_means(np.divide(100 * best, moves, out=shares, where=moves > 0))
