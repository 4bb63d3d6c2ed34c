"""Whether two computers can be relied on to give the same run from the same seed."""

import hashlib
import math
import platform
import sys
from collections.abc import Mapping

import numpy as np

from agents.rule import Array
from simulator.lessons.lesson import Page
from simulator.lessons.measures import OF_THE_WORLD
from simulator.session.snapshot import RunView


def probe_arithmetic() -> dict[str, str]:
    """For each library in use, a digest of results whose last digits depend on the computer."""
    numbers = np.random.default_rng(0).random((48, 48)) + 0.1
    results = [each(numbers) for each in (np.exp, np.log, np.sin, np.tanh)] + [numbers @ numbers]
    results += [np.array([*map(each, numbers[0])]) for each in (math.exp, math.log, math.sin)]
    # The physics of some worlds is compiled anew for each system.
    probes = {"numpy": _digest(f"{sys.platform} {platform.machine()}", np.vstack(results))}
    if torch := sys.modules.get("torch"):  # loaded by any run with a network, and slow to load
        weights = torch.tensor(numbers - 0.6, dtype=torch.float32)
        build = f"{torch.__version__} {torch.backends.cpu.get_cpu_capability()}"
        probes["torch"] = _digest(build, (weights @ weights).tanh().softmax(1).sqrt().numpy())
    return probes


def _digest(system: str, results: Array) -> str:
    return hashlib.sha256(system.encode() + results.tobytes()).hexdigest()[:8]


def differs(ours: Mapping[str, str], theirs: Mapping[str, str]) -> bool:
    return any(ours[name] != theirs[name] for name in ours.keys() & theirs.keys())


def is_same_everywhere(page: Page, run: RunView) -> bool:
    """What a table learns in a finite world is. In networks and physics, a last digit grows."""
    if page.is_fixed or page.answer[0] in OF_THE_WORLD:
        return True
    tables = (each.estimate and each.estimate.table for each in (run, run.rival or run))
    return run.world.finite is not None and all(each is not None for each in tables)
