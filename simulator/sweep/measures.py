"""What many runs can be measured by, under the names that `sweep --measure` takes."""

import numpy as np

from agents.rule import Array
from simulator.analysis.curves import Measure, measures
from simulator.common.errors import QscopeError
from simulator.engine.history import DISCOUNTED, LENGTH, SCORE, TOTAL
from simulator.evaluation.exact_solution import ExactSolution
from simulator.learners.base import Learner
from simulator.run.setup import Setup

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
    """A measure that is read from the agent at each point of one run's curve."""

    def __init__(self, measure: Measure, solution: ExactSolution) -> None:
        self._measure, self._solution = measure, solution
        self._states = np.arange(len(solution.q))
        self._taken: list[Array] = []

    def take(self, learner: Learner) -> None:
        if (estimate := learner.estimate(frozen=False)) is None:
            raise QscopeError("this agent has no Q values to measure")
        if self._measure == DISTANCE:
            self._taken.append(np.abs(self._solution.errors(estimate.q(self._states))).max())
        else:
            # A terminal state offers no choice, so its exit is not counted.
            moves = np.asarray(estimate.visits(self._states))
            moves = moves * ~self._solution.world.terminal[:, None]
            self._taken.append(np.array([moves[self._solution.best].sum(), moves.sum()]))

    @property
    def curve(self) -> Array:
        if self._measure == DISTANCE:
            return np.array(self._taken)
        best, moves = np.diff(self._taken, axis=0, prepend=0).T
        shares = np.full(len(moves), 100.0)
        np.divide(100 * best, moves, out=shares, where=moves > 0)
        return shares
