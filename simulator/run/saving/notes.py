"""The curves that a window had drawn, as they are kept in a saved run's notes."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress

import numpy as np

from agents.rule import Array
from simulator.common.settings import Values
from simulator.evaluation.greedy import Evaluation


def notes_of(evaluations: Iterable[Evaluation], distances: Array) -> Values:
    return {"verdicts": [each._asdict() for each in evaluations], "distances": distances.tolist()}


def read_notes(notes: Values) -> tuple[list[Evaluation], Array]:
    """The greedy policy's verdicts and the distances from Q*, as far as they can be read."""
    evaluations, distances = [], np.zeros((0, 2))
    with suppress(KeyError, TypeError, ValueError, AttributeError, OverflowError):
        evaluations = list(map(_evaluation, notes["verdicts"]))
        distances = np.nan_to_num(np.array(notes["distances"], float).reshape(-1, 2))
    return evaluations, distances


def _evaluation(data: Values) -> Evaluation:
    means = {"discounted": float(data["means"]["discounted"])}
    means |= {str(name): float(mean) for name, mean in data["means"].items()}
    tally = Counter({str(ending): int(count) for ending, count in data["tally"].items()})
    return Evaluation(
        int(data["step"]),
        means,
        data["solved"],
        float(data["grade"]),
        float(data["predicted"]),
        tally,
        bool(data.get("lost")),
        str(data.get("basis", "")),
    )
