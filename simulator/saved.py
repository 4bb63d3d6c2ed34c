"""A run's description as JSON, and back. What comes back is checked: files are passed around."""

from typing import Any, NamedTuple, get_args

import numpy as np

from simulator.dials import Dials
from simulator.errors import require
from simulator.history import BUCKET_ENDS, Progress
from simulator.marks import Mark
from simulator.moment import Event, Kind, Moment
from simulator.rules.file import RuleFile, is_rule, text_of
from simulator.settings import Effect, Values, parse_all
from simulator.setup import Setup, set_up
from simulator.worlds.mappatch import patch_between, patched
from simulator.worlds.source import Source


class Saved(NamedTuple):
    setup: Setup
    log: list[Event]
    moment: Moment
    notes: Values


def to_json(saved: Saved) -> dict[str, Any]:
    setup, moment = saved.setup, saved.moment
    edits = setup.layout and moment.layout and patch_between(setup.layout, moment.layout)
    return {
        "world": setup.source.to_json(),
        "agent": setup.agent.name,
        "rule": text_of(setup.agent.name),
        "seed": setup.seed,
        "chosen": setup.chosen,
        # Kept so that the run replays the same after Qscope's own defaults have moved on.
        "defaults": setup.defaults,
        "log": saved.log[: moment.events],
        "progress": moment.progress._asdict(),
        "settings": dict(moment.dials.values),
        "schedules_began": dict(moment.dials.begins),
        "map_edits": edits,
        "state": moment.state,
        "world_memento": moment.memento,
        "random_state": moment.rng,
        "marks": [mark._asdict() for mark in moment.marks],
        "learner": moment.learner,
        "notes": saved.notes,
    }


def from_json(data: Values) -> Saved:
    agent = RuleFile(data["agent"], data["rule"]) if is_rule(data["agent"]) else data["agent"]
    setup = set_up(Source.from_json(data["world"]), agent, data["seed"], data["chosen"])
    setup = setup.with_defaults(parse_all(setup.declared, data["defaults"]))
    log = [Event(int(step), kind, list(arguments)) for step, kind, arguments in data["log"]]
    progress = Progress(
        *(type(blank)(data["progress"][name]) for name, blank in Progress()._asdict().items())
    )
    steps = [0, *(event.step for event in log), progress.steps]
    counts = (progress.episodes, progress.length, *data["schedules_began"].values())
    require(steps == sorted(steps) and all(event.kind in get_args(Kind) for event in log))
    for event in log:
        if event.kind == "change":
            event.arguments[0] = parse_all(setup.declared, event.arguments[0])
    require(all(0 <= count <= progress.steps < BUCKET_ENDS[-1] for count in counts))
    require(0 <= progress.bucket <= np.searchsorted(BUCKET_ENDS, progress.steps))

    dials = Dials.starting_at(setup.values | parse_all(setup.declared, data["settings"]))
    dials = Dials(dials.values, {name: int(data["schedules_began"][name]) for name in dials.begins})
    state = tuple(data["state"]) if isinstance(data["state"], list) else data["state"]
    layout = setup.layout and patched(setup.layout, data["map_edits"])
    marks = tuple(_mark(each) for each in data["marks"])
    moment = Moment(
        progress, dials, layout, state, data["world_memento"], data["random_state"], marks,
        data["learner"], len(log),
    )  # fmt: skip
    return Saved(setup, log, moment, dict(data["notes"]))


def _mark(data: Values) -> Mark:
    steps = int(data["first_step"]), int(data["step"])
    return Mark(
        *steps, str(data["text"]), Effect(data["effect"]), tuple(data["names"]), data["was"]
    )
