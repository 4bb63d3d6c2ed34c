"""A run at one step, without its large arrays; and the log of what was done to it on the way."""

from typing import Any, Literal, NamedTuple

from simulator.common.settings import Values
from simulator.engine.history import Progress
from simulator.engine.hyperparameters import Hyperparameters
from simulator.engine.schedules import FALLING, held
from simulator.run.marks import Mark
from simulator.worlds.gridmap import GridMap

EventKind = Literal[
    "act", "change", "edit", "explore_again", "place", "recover", "revise", "rewrite", "shove"
]


class Event(NamedTuple):
    """Something that the user did after `step` steps. A run is its set-up plus these."""

    step: int
    kind: EventKind
    arguments: list[Any]  # plain data, fit for JSON


class RunState(NamedTuple):
    progress: Progress
    hyperparameters: Hyperparameters
    layout: GridMap | None
    state: Any
    world: Any  # its `state_dict`
    rng: Values
    marks: tuple[Mark, ...]
    learner: Values  # its `state_dict`
    events: int  # how many events of the log came before it


def chosen_by_now(at_start: Values, log: list[Event]) -> dict[str, Any]:
    """What the user has set, at the start or since, to carry into a new run."""
    chosen = dict(at_start)
    for event in log:
        if event.kind == "explore_again":
            chosen |= {"epsilon": 1.0, "epsilon_schedule": FALLING[0]}
        elif event.kind == "change":
            asked = event.arguments[0]
            # A value given alone is held. A schedule given alone starts from the value there is.
            chosen = {
                name: chosen[name] for name in chosen if name not in held(asked, chosen)
            } | asked
    return chosen
