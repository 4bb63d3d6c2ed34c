"""The columns that an agent without Q adds to the steps of an episode."""

import math
from collections.abc import Iterable, Iterator
from typing import Any

from simulator.explain.step import Step
from simulator.run.run import Run

COLUMNS = "return", "td_error", "advantage", "v", "new_v", "chance", "new_chance"


class PolicyUpdates:
    """Told of each step as it is replayed. A move may be learned from only steps later."""

    def __init__(self) -> None:
        self._steps: list[tuple[Step, float]] = []  # each with its γ
        self._cells: list[dict[str, float | None]] = []

    def before(self, run: Run) -> None:
        self._v, self._chances = _v_at(run, run.state), run.action_probabilities(run.state)
        self._gamma = run.settings["gamma"]

    def after(self, run: Run, step: Step) -> None:
        terms = {term.symbol: term.value for line in step.equation.lines for term in line}
        self._steps.append((step, self._gamma))
        self._cells.append({
            "td_error": terms.get("TD error"),
            "advantage": None if math.isnan(step.advantage) else step.advantage,
            "v": self._v,
            "chance": _chance_of(step, self._chances),
        })  # fmt: skip
        latest = reversed(self._steps), reversed(self._cells), reversed(step.advantages)
        for (move, _), cells, advantage in zip(*latest, strict=False):
            cells["advantage"], cells["new_v"] = advantage, _v_at(run, move.state)
            cells["new_chance"] = _chance_of(move, run.action_probabilities(move.state))

    def added_to(self, rows: Iterable[list[object]]) -> Iterator[list[object]]:
        taken, total = list(rows), 0.0
        for (step, gamma), cells in zip(self._steps[::-1], self._cells[::-1], strict=False):
            cells["return"] = total = step.reward + gamma * total
        for row, cells in zip(taken, self._cells, strict=True):
            yield [*row, *map(cells.get, COLUMNS)]


def _v_at(run: Run, state: Any) -> float | None:
    values = run.learner.policy(frozen=False).learned_v([run.world.state_of(state)])
    return None if values is None else float(values[0])


def _chance_of(step: Step, chances: Any) -> float:
    return 1.0 if step.choice == "exit" else float(chances[step.action_index])
