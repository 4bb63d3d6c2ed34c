"""Qscope's own command line, with a script that runs between the window's frames.

`python -m benchmarks.watched SCRIPT WIDTHxHEIGHT SECONDS ARGUMENTS…` prints its findings as JSON.
A script is a generator that yields once for each frame.
"""

import json
import os
import random
import sys
import threading
import time
from bisect import bisect_right
from collections.abc import Callable, Generator
from contextlib import suppress
from functools import partial
from itertools import pairwise
from pathlib import Path
from statistics import median
from typing import Any

import pygame

from simulator.cli import main as qscope
from simulator.session.commands import many_runs
from simulator.sweep.many_runs import Comparison
from simulator.ui.app import App
from simulator.ui.painters import painter_of
from simulator.ui.panels.stage_views import stage_views_for

Script = Generator[None, None, Any]
PATIENCE_SECONDS = 60


def usage() -> tuple[float, float]:
    """CPU seconds so far and megabytes resident, of this process and all its descendants."""
    stats = {}
    for path in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            stats[path.parent.name] = path.read_text().rpartition(")")[2].split()
    family = [str(os.getpid())]
    for member in family:
        family += [pid for pid, fields in stats.items() if fields[1] == member]
    ticks = sum(int(stats[pid][11]) + int(stats[pid][12]) for pid in family[1:])
    pages = sum(int(stats[pid][21]) for pid in family)
    seconds = time.process_time() + ticks / os.sysconf("SC_CLK_TCK")
    return seconds, pages * os.sysconf("SC_PAGE_SIZE") / 1e6


def until(app: App, condition: Callable[[], object]) -> Script:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"gave up waiting; the notice is {app.context.snapshot.notice}")
        yield


def loaded(app: App) -> Script:
    context = app.context
    yield from until(app, lambda: context.snapshot.run and context.snapshot.run.steps)
    yield from timed(app, 0.2)
    yield from until(app, lambda: not context.snapshot.busy)
    yield from timed(app, 0.3)


def timed(app: App, seconds: float, each_frame: Callable[[float], None] | None = None) -> Script:
    """The intervals between frames for a while, and the steps learned meanwhile."""
    yield
    first, times = app.context.run.steps, [time.perf_counter()]
    while (took := times[-1] - times[0]) < seconds:
        if each_frame:
            each_frame(took / seconds)
        yield
        times.append(time.perf_counter())
    frames = [1000 * (times[index + 1] - times[index]) for index in range(len(times) - 1)]
    last = app.context.run.steps
    return {"frames": frames, "first": first, "last": last, "rate": (last - first) / took}


def mouse(app: App, kind: int, point: tuple[float, float], held: int = 0) -> None:
    position = tuple(round(each * app.context.canvas.scale) for each in point)
    pygame.event.post(pygame.Event(kind, pos=position, rel=(0, 0), buttons=(held, 0, 0), button=1))


def click(app: App, point: tuple[float, float]) -> None:
    for kind in (pygame.MOUSEMOTION, pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP):
        mouse(app, kind, point)


def choose(app: App, view: str) -> None:
    click(app, app.context.ui.find(view).rect.center)
    mouse(app, pygame.MOUSEMOTION, (1, 1))  # so that no tooltip opens


def launch(app: App, seconds: float) -> Script:
    first = time.time()
    yield from until(app, lambda: app.context.snapshot.run)
    world = time.time()
    yield from loaded(app)
    return {"first": first, "world": world, "torch": "torch" in sys.modules}


def press(key: int) -> None:
    for kind in (pygame.KEYDOWN, pygame.KEYUP):
        pygame.event.post(pygame.Event(kind, key=key, mod=0, unicode=""))


def views(app: App, seconds: float) -> Script:
    yield from loaded(app)
    painter, found = painter_of(app.context), {}
    first, others = painter.view, [each.name for each in stage_views_for(app.context)]
    for view in dict.fromkeys([first, *painter.views(), *others]):
        choose(app, view)
        found[view] = yield from timed(app, seconds if found else 2 * seconds)
        assert painter.view == view and app.context.snapshot.playing
    for view in first, *others:
        choose(app, view)
        press(pygame.K_z)
        found[f"{view}, enlarged"] = yield from timed(app, seconds)
        assert painter.view == view and app.context.enlarged
        press(pygame.K_z)
        yield from timed(app, 0.1)
    return {"views": found, "memory": usage()[1]}


def painting(app: App, seconds: float) -> Script:
    yield from loaded(app)
    choose(app, "Edit")
    yield from timed(app, 0.3)
    camera, before = painter_of(app.context).camera, app.context.run.world.layout

    def point(share: float) -> tuple[float, float]:
        return camera.cell(20 + int(60 * share), 10 + int(80 * share)).center

    mouse(app, pygame.MOUSEMOTION, point(0))
    mouse(app, pygame.MOUSEBUTTONDOWN, point(0))
    found = yield from timed(app, seconds, lambda at: mouse(app, pygame.MOUSEMOTION, point(at), 1))
    assert not app.context.run.world.layout.same_as(before), "nothing was painted"
    return found


def sliders(app: App, seconds: float) -> Script:
    """Pause and rest; then play on and click along γ's slider, at any moment within a frame."""
    context, delays, clicked = app.context, [], []

    def move_slider(share: float) -> None:
        rail = context.ui.find("gamma").rect
        clicked.append(time.perf_counter())
        click(app, (rail.left + share * rail.width, rail.centery))

    yield from loaded(app)
    press(pygame.K_SPACE)
    yield from timed(app, 1.5)
    assert not context.snapshot.playing
    began, before = time.perf_counter(), usage()[0]
    yield from timed(app, 2 * seconds)
    resting = 100 * (usage()[0] - before) / (time.perf_counter() - began)
    press(pygame.K_SPACE)
    for turn in range(max(round(8 * seconds), 2)):
        yield from timed(app, 0.1)
        was = context.run.settings["gamma"]
        threading.Timer(random.random() / 60, move_slider, [(0.6, 0.7)[turn % 2]]).start()
        yield from until(app, lambda was=was: context.run.settings["gamma"] != was)
        delays.append(1000 * (time.perf_counter() - clicked[-1]))
    return {"resting": resting, "delays": delays}


def lecture(app: App, seconds: float) -> Script:
    """Drag γ to and fro, half a second at a time, with half a second's learning between."""
    yield from loaded(app)
    rail, turns = app.context.ui.find("gamma").rect, []

    def point(share: float) -> tuple[float, float]:
        share = 1 - share if len(turns) % 2 else share
        return rail.left + (0.5 + 0.3 * share) * rail.width, rail.centery

    while len(turns) < max(seconds, 2):
        mouse(app, pygame.MOUSEMOTION, point(0))
        mouse(app, pygame.MOUSEBUTTONDOWN, point(0))
        drag = yield from timed(app, 0.5, lambda at: mouse(app, pygame.MOUSEMOTION, point(at), 1))
        mouse(app, pygame.MOUSEBUTTONUP, point(1))
        rest = yield from timed(app, 0.5)
        turns.append((drag["frames"] + rest["frames"], rest["rate"]))
    assert len(app.context.run.marks) >= len(turns), "the slider was not moved"
    few = max(len(turns) // 6, 1)
    return {
        f"{when} {few}": {
            "frames": [frame for frames, _ in some for frame in frames],
            "rate": median(rate for _, rate in some),
        }
        for when, some in {"first": turns[:few], "last": turns[-few:]}.items()
    }


def keeping_up(app: App, seconds: float) -> Script:
    """In each frame: how long ago training was at the step of the newest test, and the badge."""
    context, steps, times, lags, badges = app.context, [], [], [], []

    def note(_: float) -> None:
        run = context.run
        steps.append(run.steps)
        times.append(time.perf_counter())
        if (passed := bisect_right(steps, run.evaluations[-1].step)) > 0:
            lags.append(times[-1] - times[min(passed, len(times) - 1)])
            badges.append(run.evaluation and run.evaluation.solved)

    yield from loaded(app)
    yield from until(app, lambda: context.run.evaluations)
    yield from timed(app, seconds, note)
    changes = sum(before != after for before, after in pairwise(badges))
    return {"lags": lags, "testing": badges.count(None) / len(badges), "changes": changes}


def solving(app: App, seconds: float) -> Script:
    """When the badge first says Solved, if it does within so many seconds."""
    context, deadline = app.context, time.time() + seconds
    while time.time() < deadline:
        if (run := context.snapshot.run) and run.evaluation and run.evaluation.solved:
            return time.time()
        yield
    return None


def figure_is_done(app: App) -> bool:
    view = app.context.snapshot.many_runs
    return bool(app.context.settled and view and view.figure and view.figure.done)


def bandit_figure(app: App, seconds: float) -> Script:
    """The view's own default. Each change of measure learns all three curves again."""
    context, delays, work = app.context, [], []
    yield from loaded(app)
    context.command(many_runs.show, True)()
    yield
    yield from until(app, partial(figure_is_done, app))
    for turn in range(max(round(2 * seconds), 2)):
        yield from timed(app, 0.2)
        began, worked = time.perf_counter(), time.process_time()
        context.command(many_runs.change, measure="return" if turn % 2 else "best-action")()
        yield
        yield from until(app, partial(figure_is_done, app))
        delays.append(1000 * (time.perf_counter() - began))
        work.append(1000 * (time.process_time() - worked))
    return {"delays": delays, "work": work}


def many(app: App, seconds: float) -> Script:
    """The cliff figure: click along α's slider, then drag it, then ask for 10,000 runs."""
    context, delays, memory = app.context, [], []

    finished = partial(figure_is_done, app)

    def point(share: float) -> tuple[float, float]:
        rail = context.ui.find("alpha").rect
        return rail.left + (0.6 + 0.3 * share) * rail.width, rail.centery

    yield from loaded(app)
    context.command(many_runs.show, True)()
    context.command(many_runs.change, runs=50, length=500, comparisons=(Comparison("sarsa"),))()
    yield
    yield from until(app, finished)
    for turn in range(turns := max(round(4 * seconds), 2)):
        yield from timed(app, 0.2)
        was, began = context.run.settings["alpha"], time.perf_counter()
        click(app, point(turn / turns))
        yield from until(app, lambda was=was: context.run.settings["alpha"] != was and finished())
        delays.append(1000 * (time.perf_counter() - began))
    mouse(app, pygame.MOUSEBUTTONDOWN, point(0))
    drag = yield from timed(app, seconds, lambda at: mouse(app, pygame.MOUSEMOTION, point(at), 1))
    mouse(app, pygame.MOUSEBUTTONUP, point(1))
    yield from until(app, finished)
    before, began = usage()[1], time.perf_counter()
    context.command(many_runs.change, runs=10_000, comparisons=())()
    while not (memory and finished()):
        yield from timed(app, 0.1)
        memory.append(usage()[1])
    took = time.perf_counter() - began
    return {"delays": delays, "before": before, "peak": max(memory), "took": took} | drag


def soak(app: App, seconds: float) -> Script:
    yield from loaded(app)
    end, found = min(10, seconds / 4), {}
    half = seconds / 2 - end
    for name, length in {"start": end, "first half": half, "second half": half, "end": end}.items():
        found[name] = (yield from timed(app, length)) | {"memory": usage()[1]}
    return found


def main(name: str, size: str, seconds: str, *arguments: str) -> None:
    start, frame, scripts = App.__init__, App.frame, []

    def watched_frame(app: App) -> None:
        frame(app)
        if not scripts:
            scripts.append(globals()[name](app, float(seconds)))
        try:
            next(scripts[0])
        except StopIteration as end:
            print(json.dumps(end.value), flush=True)
            app.running = False

    App.frame = watched_frame
    App.__init__ = lambda app, session: start(app, session, tuple(map(int, size.split("x"))))
    qscope(list(arguments))


if __name__ == "__main__":
    main(*sys.argv[1:])
