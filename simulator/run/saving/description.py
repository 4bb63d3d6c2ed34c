"""An experiment's description as JSON, and back. It is checked, since files are passed around."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from simulator.common.errors import require
from simulator.common.settings import Effect, Values, parse_all
from simulator.engine.history import BUCKET_ENDS, ENDING, NEWEST, Progress, Record
from simulator.engine.hyperparameters import Hyperparameters
from simulator.engine.schedules import scheduled
from simulator.learners.own_rule.file import RuleFile, is_rule, text_of
from simulator.run.checkpoints import Checkpoint, Packed, pack
from simulator.run.conventions import Conventions
from simulator.run.marks import Mark
from simulator.run.reference_curve import ReferenceCurve
from simulator.run.saving.saved import Notes, SavedExperiment, SavedRun
from simulator.run.setup import Setup, set_up
from simulator.run.state import Event, RunState
from simulator.worlds.gridworld.mappatch import patch_between, patched
from simulator.worlds.saved_axes import axes_to_json
from simulator.worlds.source import Source

Arrays = Mapping[str, Packed]  # by their names in the file
RIVAL, BEST_POLICY = "original/", "best_policy/"


class _ArrayStore:
    """The arrays to write. Checkpoints refer to any equal block that is already written."""

    def __init__(self) -> None:
        self.arrays: dict[str, Packed] = {}
        self._places: dict[bytes, tuple[str, int]] = {}

    def add(self, prefix: str, arrays: Arrays) -> None:
        for name, packed in arrays.items():
            self.arrays[prefix + name] = packed
            for index, block in enumerate(packed.blocks):
                self._places.setdefault(block, (prefix + name, index))

    def reference(self, packed: Packed) -> Values:
        for block in packed.blocks:
            if block not in self._places:
                alone = Packed((len(block),), np.dtype(np.uint8), (block,))
                self.add("blocks/", {str(len(self.arrays)): alone})
        blocks = [self._places[block] for block in packed.blocks]
        return {"shape": packed.shape, "dtype": packed.dtype.str, "blocks": blocks}


def to_json(saved: SavedExperiment) -> tuple[dict[str, Any], Arrays]:
    store = _ArrayStore()
    description = _run_to_json(saved.run, "", store) | {
        "rival": saved.rival and _run_to_json(saved.rival, RIVAL, store),
        "pins": _curves_to_json(saved.pins, "pins/", store),
        "lesson": saved.lesson,
        "many_runs": saved.many_runs,
    }
    return description, store.arrays


def from_json(data: Values, arrays: Arrays) -> SavedExperiment:
    rival = data["rival"] and _run(data["rival"], RIVAL, arrays)
    run = _run(data, "", arrays)
    require(all(isinstance(data[name], dict | None) for name in ("lesson", "many_runs")))
    require(not rival or rival.setup.world.kind == run.setup.world.kind)
    pins = _curves(data["pins"], "pins/", arrays)
    return SavedExperiment(run, rival or None, pins, data["lesson"], data["many_runs"])


def _run_to_json(saved: SavedRun, prefix: str, store: _ArrayStore) -> dict[str, Any]:
    setup, (*earlier, furthest) = saved.setup, saved.checkpoints
    store.add(prefix, furthest.arrays)
    store.add(prefix + BEST_POLICY, saved.best_policy)
    return {
        "world": setup.source.to_json(),
        "agent": setup.agent.name,
        "rule": text_of(setup.agent.name),
        "seed": setup.seed,
        "chosen": setup.chosen,
        # Kept so that the run replays the same after Qscope's own defaults have moved on.
        "defaults": setup.defaults,
        "conventions": setup.conventions._asdict(),
        "axes": axes_to_json(setup.axes),
        "log": saved.log,
        **_state_to_json(furthest.run_state, setup),
        "checkpoints": [
            _state_to_json(each.run_state, setup)
            | {
                "events": each.run_state.events,
                "arrays": {name: store.reference(array) for name, array in each.arrays.items()},
            }
            for each in earlier
        ],
        "position": saved.position,
        "notes": saved.notes.to_json(),
        "faint_curves": _curves_to_json(saved.reference_curves, f"{prefix}faint_curves/", store),
    }


def _run(data: Values, prefix: str, arrays: Arrays) -> SavedRun:
    agent = RuleFile(data["agent"], data["rule"]) if is_rule(data["agent"]) else data["agent"]
    setup = set_up(
        Source.from_json(data["world"]), agent, data["seed"], data["chosen"], axes=data.get("axes")
    )
    conventions = Conventions(*(bool(data["conventions"][name]) for name in Conventions._fields))
    setup = replace(setup, conventions=conventions)
    setup = setup.with_defaults(parse_all(setup.declared, data["defaults"]))
    log = [Event(int(step), *_event(kind, given, setup)) for step, kind, given in data["log"]]
    furthest = Checkpoint(_run_state(data, len(log), setup), _inside(prefix, arrays))
    steps = [0, *(event.step for event in log), furthest.step]
    require(steps == sorted(steps))

    checkpoints = [*(_checkpoint(each, setup, arrays) for each in data["checkpoints"]), furthest]
    for each in checkpoints:
        events = each.run_state.events
        require(0 <= events <= len(log) and steps[events] <= each.step <= steps[events + 1])
    stored = [each.step for each in checkpoints]
    require(stored == sorted(set(stored)) and data["position"] in stored)
    return SavedRun(
        setup, log, checkpoints, int(data["position"]), Notes.from_json(dict(data["notes"])),
        _inside(prefix + BEST_POLICY, arrays),
        _curves(data["faint_curves"], f"{prefix}faint_curves/", arrays),
    )  # fmt: skip


def _inside(folder: str, arrays: Arrays) -> Arrays:
    named = ((name.removeprefix(folder), name) for name in arrays if name.startswith(folder))
    return {short: arrays[name] for short, name in named if "/" not in short}


def _event(kind: str, arguments: Any, setup: Setup) -> tuple[Any, list[Any]]:
    world = setup.world
    match kind, arguments:
        case "act", [str(action)]:
            world.actions.number(action)
        case "change", [dict(settings), bool(continuing)]:
            return kind, [parse_all(setup.declared, settings), continuing]
        case "edit", [dict(patch), bool()] if setup.layout:
            patched(setup.layout, patch)
        case "rewrite", [str()] if setup.source.text:
            pass
        case "shove", [[float(right), float(up)]]:
            require(math.isfinite(right + up))
        case ("explore_again", []) | ("place", [_]) | ("recover", [dict()]) | ("revise", [str()]):
            pass
        case _:
            require(False)
    return kind, arguments


def _state_to_json(run_state: RunState, setup: Setup) -> dict[str, Any]:
    before, now = setup.layout, run_state.layout
    return {
        "progress": run_state.progress._asdict(),
        "settings": dict(run_state.hyperparameters.values),
        "schedules_began": dict(run_state.hyperparameters.begins),
        "map_edits": before and now and patch_between(before, now),
        "state": run_state.state,
        "world_memento": run_state.world,
        "random_state": run_state.rng,
        "marks": [mark._asdict() for mark in run_state.marks],
        "learner": run_state.learner,
    }


def _run_state(data: Values, events: int, setup: Setup) -> RunState:
    progress = Progress(
        *(type(blank)(data["progress"][name]) for name, blank in Progress()._asdict().items())
    )
    counts = (progress.episodes, progress.length, *data["schedules_began"].values())
    require(all(0 <= count <= progress.steps < BUCKET_ENDS[-1] for count in counts))
    require(0 <= progress.bucket <= np.searchsorted(BUCKET_ENDS, progress.steps))
    values = setup.values | parse_all(setup.declared, data["settings"])
    begins = {name: int(data["schedules_began"][name]) for name in scheduled(values)}
    state = tuple(data["state"]) if isinstance(data["state"], list) else data["state"]
    layout = setup.layout and patched(setup.layout, data["map_edits"])
    hyperparameters = Hyperparameters(values, begins, setup.conventions.round_alpha)
    return RunState(
        progress, hyperparameters, layout, state, data["world_memento"],
        data["random_state"], tuple(map(_mark, data["marks"])), data["learner"], events,
    )  # fmt: skip


def _checkpoint(data: Values, setup: Setup, arrays: Arrays) -> Checkpoint:
    referenced = {
        name: Packed(
            tuple(each["shape"]),
            np.dtype(str(each["dtype"])),
            tuple(arrays[holder].blocks[index] for holder, index in each["blocks"]),
        )
        for name, each in data["arrays"].items()
    }
    return Checkpoint(_run_state(data, int(data["events"]), setup), referenced)


def _mark(data: Values) -> Mark:
    steps = int(data["first_step"]), int(data["step"])
    effect = Effect(data["effect"])
    return Mark(*steps, str(data["text"]), effect, tuple(data["names"]), data["was"])


def _curves_to_json(
    curves: tuple[ReferenceCurve, ...], folder: str, store: _ArrayStore
) -> list[Values]:
    for number, (_, record, _) in enumerate(curves):
        arrays = {"episodes": pack(record.episodes), "buckets": pack(record.buckets)}
        store.add(f"{folder}{number}/", arrays)
    return [
        {"name": name, "episodes": record.count, "marks": [mark._asdict() for mark in marks]}
        for name, record, marks in curves
    ]


def _curves(listed: list[Values], folder: str, arrays: Arrays) -> tuple[ReferenceCurve, ...]:
    curves = []
    for number, data in enumerate(listed):
        episodes, buckets = (
            arrays[f"{folder}{number}/{name}"].unpacked().astype(float)
            for name in ("episodes", "buckets")
        )
        count = int(data["episodes"])
        require(episodes.shape == (min(count, NEWEST), ENDING + 1))
        require(buckets.shape[1:] == (ENDING,) and 0 < len(buckets) <= len(BUCKET_ENDS))
        require(buckets[:, 0].sum() == count)
        marks = tuple(map(_mark, data["marks"]))
        curves.append(ReferenceCurve(str(data["name"]), Record(episodes, buckets, count), marks))
    return tuple(curves)
