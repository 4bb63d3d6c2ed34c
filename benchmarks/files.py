"""Rewinding, saving, loading and exporting, at a usual size and at about ten times that."""

import contextlib
import io
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.report import Options, cpu_seconds, number, spread, table
from benchmarks.solve import slippery_grid
from simulator import Run
from simulator.cli import main as qscope
from simulator.run.saving import storage
from simulator.run.saving.saved import SavedExperiment, SavedRun
from simulator.run.timeline import Timeline

EXPORTS = {"episodes": "csv", "q": "csv", "curves": "png", "heatmap": "png"}
SLICES = 1000  # the window learns in short slices, and takes checkpoints between them


def rewind(timeline: Timeline, step: int) -> None:
    timeline.jump_toward(step)
    while timeline.run.steps < step:
        timeline.replay_toward(step, step)


def save(timeline: Timeline, path: Path) -> None:
    """As the window does, with its checkpoints."""
    run = timeline.run
    saved = SavedRun(run.setup, run.log, timeline.to_store(set()), run.steps)
    storage.write(path, SavedExperiment(saved))


def export(saved: Path, what: str) -> None:
    with (
        contextlib.redirect_stdout(io.StringIO()),
        contextlib.redirect_stderr(io.StringIO()) as why,
    ):
        try:
            qscope(["export", str(saved), f"{saved}.{EXPORTS[what]}", "--what", what])
        except SystemExit:
            raise RuntimeError(why.getvalue()) from None


def measure(world: str, steps: int, saved: Path, repeats: int) -> list[str]:
    run = Run(world)
    if speed_up := run.speed_up():
        speed_up()
    timeline = Timeline(run)
    for _ in range(SLICES):
        timeline.advance(steps // SLICES)
    saves = [cpu_seconds(save, timeline, saved) for _ in range(repeats)]
    loads = [cpu_seconds(Run.load, saved) for _ in range(repeats)]
    latest = (steps - np.random.default_rng(0).integers(1, 1000, 10 * repeats)).tolist()
    backs = [cpu_seconds(rewind, timeline, step) for step in sorted(latest, reverse=True)]
    goals = np.random.default_rng(0).integers(1, steps, 3 * repeats).tolist()
    rewinds = [cpu_seconds(rewind, timeline, step) for step in goals]
    # The better of two, since the first figure also loads matplotlib.
    exports = [[min(cpu_seconds(export, saved, what) for _ in range(2))] for what in EXPORTS]
    times = [spread(each, 1000) for each in (backs, rewinds, saves, loads, *exports)]
    return [f"{steps:,}", number(saved.stat().st_size / 1e6), *times]


def files(options: Options) -> None:
    def rows(folder: str) -> Iterator[list[str]]:
        cases = (
            ("grid 100×100", slippery_grid(folder, 100), 10_000_000),
            ("grid 300×300", slippery_grid(folder, 300), 100_000_000),
            ("lander", "lander", 8000),
            ("lander", "lander", 80_000),
        )
        repeats = 1 if options.quick else 3
        for title, world, steps in cases[::2] if options.quick else cases:
            yield [title, *measure(world, steps, Path(folder, "run.qscope"), repeats)]

    exports = [f"{what}.{suffix}" for what, suffix in EXPORTS.items()]
    head = "run", "steps", "file, MB", "back", "rewind", "save", "load", *exports
    with tempfile.TemporaryDirectory() as folder:
        table("Rewind, save, load and export: CPU milliseconds", head, rows(folder))
