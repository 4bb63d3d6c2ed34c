"""A sweep's folder: what the sweep is, and one small file for each finished trial."""

import json
import math
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from simulator.common.errors import QscopeError
from simulator.common.files import can_write_in, keep_earlier, written_whole
from simulator.sweep.fingerprint import (
    code_fingerprint,
    digest_of,
    rule_fingerprint,
    setup_fingerprint,
)
from simulator.sweep.plan import SweepPlan, Trial
from simulator.sweep.trainer import Combination, Result

FORMAT = 1
MANIFEST, TRIALS = "sweep.json", "trials"
REPORTS = ("trials.csv", "curves.csv", "ranking.csv", "curves.png")
LARGEST_FILE = 2**24


class Store:
    def __init__(self, folder: Path, plan: SweepPlan) -> None:
        """Claims the folder, unless it holds something else."""
        self._folder, self._points = folder, len(plan.grid)
        self._plan, self._code = plan, code_fingerprint(plan.setup(Trial(plan.combinations[0], 0)))
        self._asked = repr((plan.measure.name, plan.tested))
        self._setups: dict[Combination, str] = {}
        manifest, identity = folder / MANIFEST, identity_of(plan)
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
        if not (can_write_in(folder) and can_write_in(folder / TRIALS)):
            raise QscopeError(f"{folder} cannot be written to; choose another folder")

    def load(self, trial: Trial) -> Result | None:
        """None if it is still to do: never run by this code, failed, or its file damaged."""
        saved = _read(self._path(trial))
        try:
            result = Result(
                *trial,
                tuple(map(float, saved["curve"])),
                _number(saved["greedy"]),
                None if saved["solved"] is None else bool(saved["solved"]),
                int(saved["episodes"]),
                float(saved["seconds"]),
                mean=_number(saved["mean"]),
                final=_number(saved["final"]),
                steps=int(saved["steps"]),
                path=tuple(map(int, saved["path"])),
            )
            return result if not saved["error"] and len(result.curve) in (0, self._points) else None
        except (KeyError, TypeError, ValueError, OverflowError):
            return None

    def save(self, result: Result) -> None:
        content = asdict(result) | {"combination": dict(result.combination)}
        if result.greedy is not None and not math.isfinite(result.greedy):
            content["greedy"] = str(result.greedy)  # JSON has no infinity
        _write(self._path(Trial(result.combination, result.seed)), content)

    @contextmanager
    def replacing_reports(self) -> Iterator[list[Path]]:
        """Gives the copies kept of files that these trials could not write again.

        Those are the user's own or edited files, and results from other code.
        """
        manifest = _read(self._folder / MANIFEST)
        written, paths = manifest.get("reports"), [self._folder / name for name in REPORTS]
        ours = list(filter(None, written)) if isinstance(written, list) else []
        copies = [keep_earlier(path) for path in paths if self._digest(path) not in ours]
        yield [each for each in copies if each]
        _write(self._folder / MANIFEST, manifest | {"reports": list(map(self._digest, paths))})

    def _digest(self, report: Path) -> str:
        agents = {dict(each).get("agent", self._plan.agent) for each in self._plan.combinations}
        rules = sorted(filter(None, map(rule_fingerprint, agents)))
        with suppress(OSError):
            return digest_of(self._code, *rules, report.read_bytes())
        return ""

    def _path(self, trial: Trial) -> Path:
        """A trial by other code has another name, so it is neither reused nor replaced."""
        if trial.combination not in self._setups:
            self._setups[trial.combination] = setup_fingerprint(self._plan.setup(trial))
        values = json.dumps(sorted(trial.combination))
        digest = digest_of(values, self._code, self._setups[trial.combination], self._asked)
        return self._folder / TRIALS / f"{digest}-seed{trial.seed}.json"


def _number(saved: Any) -> float | None:
    return None if saved is None else float(saved)


def identity_of(plan: SweepPlan) -> dict[str, Any]:
    """What makes it the same sweep. Values and seeds may be added."""
    world = plan.source.to_json()
    del world["name"]  # a map is the same by whichever path it is reached
    world.pop("text", None)  # an edited environment makes its trials stale, as a rule does
    identity = {
        "format": FORMAT,
        "world": world,
        "varied names": sorted(plan.varied),
        "agent": plan.agent,
        "settings": dict(plan.settings),
        "steps": plan.steps,
        "episodes": plan.episodes,
        "measure": plan.measure_name,
    }
    return dict(json.loads(json.dumps(identity)))


def _check_same(folder: Path, saved: dict[str, Any], identity: dict[str, Any]) -> None:
    if saved.get("format") != FORMAT:
        raise QscopeError(
            f"{folder / MANIFEST} is not a sweep that this Qscope can read; choose another folder"
        )
    for name, value in identity.items():
        if saved.get(name) != value:
            if name in ("steps", "episodes"):
                name = "episodes" if saved.get("episodes") else "steps"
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
