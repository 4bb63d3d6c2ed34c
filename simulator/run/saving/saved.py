"""What a saved file holds, as frozen data that any thread may write."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from agents.rule import Array
from simulator.common.errors import DAMAGE
from simulator.common.settings import Values
from simulator.evaluation.greedy import Evaluation
from simulator.run.checkpoints import Checkpoint, Packed
from simulator.run.reference_curve import ReferenceCurve
from simulator.run.setup import Setup
from simulator.run.state import Event


class Notes(NamedTuple):
    """What a window had measured of a run."""

    evaluations: Sequence[Evaluation] = ()  # of the greedy policy
    distances: Array = np.zeros((0, 2))  # rows of a step and the distance from Q* there
    best: Evaluation | None = None

    def to_json(self) -> Values:
        evaluations = [each._asdict() for each in self.evaluations]
        data = {"verdicts": evaluations, "distances": self.distances.tolist()}
        if self.best:
            return {**data, "best_policy": Notes([self.best]).to_json()}
        return data if any(data.values()) else {}

    @classmethod
    def from_json(cls, data: Values) -> "Notes":
        """As far as they can be read: a run is not refused for the sake of its notes."""
        notes = cls()
        with suppress(*DAMAGE):
            notes = cls(list(map(_evaluation, data["verdicts"])))
            distances = np.array(data["distances"], float).reshape(-1, 2)
            notes = notes._replace(distances=np.nan_to_num(distances))
        with suppress(*DAMAGE):
            notes = notes._replace(best=_evaluation(data["best_policy"]["verdicts"][0]))
        return notes


def _evaluation(data: Values) -> Evaluation:
    means = {name: float(data["means"][name]) for name in ("discounted", *data["means"])}
    tally = Counter({str(ending): int(count) for ending, count in data["tally"].items()})
    predicted = None if data["predicted"] is None else float(data["predicted"])
    return Evaluation(
        int(data["step"]), means, data["solved"], float(data["grade"]), predicted, tally,
        bool(data.get("lost")), str(data.get("basis", "")),
    )  # fmt: skip


class SavedRun(NamedTuple):
    setup: Setup
    log: list[Event]  # as far as the furthest step
    checkpoints: list[Checkpoint]  # in order; the last is of the furthest step
    position: int  # the step that was on the screen
    notes: Notes = Notes()
    best_policy: Mapping[str, Packed] = {}  # the arrays of the policy that `notes.best` is about
    reference_curves: tuple[ReferenceCurve, ...] = ()


class SavedExperiment(NamedTuple):
    run: SavedRun  # in a race, the fork
    rival: SavedRun | None = None  # in a race, the original
    pins: tuple[ReferenceCurve, ...] = ()
    lesson: Values | None = None
    many_runs: Values | None = None  # that view's options and rules, and whether it is open
