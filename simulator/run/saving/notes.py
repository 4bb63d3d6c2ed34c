"""OLD FACE"""

from collections.abc import Iterable
from typing import Any

from agents.rule import Array
from simulator.evaluation.greedy import Evaluation
from simulator.run.saving.saved import Notes


def notes_of(evaluations: Iterable[Evaluation], distances: Array) -> Any:
    return {"verdicts": [each._asdict() for each in evaluations], "distances": distances.tolist()}


def read_notes(notes: Any) -> tuple[list[Evaluation], Array]:
    notes = notes if isinstance(notes, Notes) else Notes.from_json(notes)
    return list(notes.evaluations), notes.distances
