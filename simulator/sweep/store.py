"""A sweep's folder: what the sweep is, and one small file for each finished trial."""

import hashlib
import json
import math
from dataclasses import asdict
from pathlib import Path
from typing import Any

from simulator.errors import QscopeError
from simulator.files import written_whole
from simulator.rules.file import text_of
from simulator.sweep.plan import SweepPlan, Trial
from simulator.sweep.trial import Result

FORMAT = 1
MANIFEST, TRIALS = "sweep.json", "trials"
REPORTS = ("trials.csv", "curves.csv", "ranking.csv", "curves.png")
LARGEST_FILE = 2**24


class Store:
    def __init__(self, folder: Path, plan: SweepPlan) -> None:
        """Claims the folder, unless it holds something else."""
        self._folder, self._points = folder, len(plan.grid)
        self._agent = plan.agent
        manifest, identity = folder / MANIFEST, _identity(plan)
        try:
            if manifest.exists():
                _check_same(folder, _read(manifest), identity)
            elif taken := [name for name in (TRIALS, *REPORTS) if (folder / name).exists()]:
                raise QscopeError(f"{folder} has a '{taken[0]}' of its own; choose another folder")
            else:
                folder.mkdir(parents=True, exist_ok=True)
                _write(manifest, identity)
            (folder / TRIALS).mkdir(exist_ok=True)
        except OSError as error:
            raise QscopeError(f"{folder} cannot be used as a folder: {error.strerror}") from error

    def load(self, trial: Trial) -> Result | None:
        """None if it is still to do: never run, failed, or its file damaged."""
        saved = _read(self._path(trial))
        try:
            result = Result(
                *trial,
                tuple(map(float, saved["curve"])),
                None if saved["greedy"] is None else float(saved["greedy"]),
                None if saved["solved"] is None else bool(saved["solved"]),
                int(saved["episodes"]),
                float(saved["seconds"]),
            )
            return result if not saved["error"] and len(result.curve) in (0, self._points) else None
        except (KeyError, TypeError, ValueError, OverflowError):
            return None

    def save(self, result: Result) -> None:
        content = asdict(result) | {"combination": dict(result.combination)}
        if result.greedy is not None and not math.isfinite(result.greedy):
            content["greedy"] = str(result.greedy)  # JSON has no infinity
        _write(self._path(Trial(result.combination, result.seed)), content)

    def _path(self, trial: Trial) -> Path:
        # The trials of a rule that has since been edited are not this rule's.
        rule = text_of(dict(trial.combination).get("agent", self._agent))
        digest = hashlib.sha256((json.dumps(sorted(trial.combination)) + rule).encode()).hexdigest()
        return self._folder / TRIALS / f"{digest[:16]}-seed{trial.seed}.json"


def _identity(plan: SweepPlan) -> dict[str, Any]:
    """All that a trial depends on besides its values and seed, which may be added to."""
    world = plan.source.to_json()
    del world["name"]  # a map is the same by whichever path it is reached
    identity = {
        "format": FORMAT,
        "world": world,
        "varied names": sorted(plan.varied),
        "agent": plan.agent,
        "settings": dict(plan.settings),
        "steps": plan.steps,
    }
    return dict(json.loads(json.dumps(identity)))


def _check_same(folder: Path, saved: dict[str, Any], identity: dict[str, Any]) -> None:
    if saved.get("format") != FORMAT:
        raise QscopeError(
            f"{folder / MANIFEST} is not a sweep that this Qscope can read; choose another folder"
        )
    for name, value in identity.items():
        if saved.get(name) != value:
            was = "another world or map" if name == "world" else f"{name}: {saved.get(name)}"
            raise QscopeError(f"{folder} holds a different sweep ({was}); choose another folder")


def _read(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            content = json.loads(file.read(LARGEST_FILE))
    except (OSError, ValueError, RecursionError):
        return {}
    return content if isinstance(content, dict) else {}


def _write(path: Path, content: dict[str, Any]) -> None:
    with written_whole(path) as file:
        file.write(json.dumps(content).encode() + b"\n")
