"""GIFs of the stage, drawn off screen by the window's own painters."""

import math
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
import pygame
from pygame import FRect

from agents.rule import Array
from simulator.export.gif import Frame, together, write_gif
from simulator.export.heading import racer_names, title_of
from simulator.export.kinds import Report, shared_among
from simulator.export.replay import Replay
from simulator.export.subject import Subject, gathered
from simulator.live.jobs import Workers
from simulator.live.lane import Lane
from simulator.live.pace import natural_rate
from simulator.live.session import Session
from simulator.rollout import Rollout, viewing_rng
from simulator.run import Run
from simulator.timeline import Timeline
from simulator.ui.canvas import Canvas, inset
from simulator.ui.context import Context
from simulator.ui.heat import colour_bar
from simulator.ui.painters.continuous import ContinuousPainter
from simulator.ui.panels.stage import painter_of
from simulator.ui.playback import REMARK, Shown
from simulator.ui.theme import BODY, STRONG, load_theme
from simulator.ui.widgets import Widgets
from simulator.words import brief, plural
from simulator.worlds.continuous import ContinuousWorld

WIDTH, HEIGHT = 720, 500  # pixels
SCALE = 0.9  # pixels a layout unit, so that the stage has about the room that it has in the window
HEADER, CAPTION, MARGIN = 46, 38, 12
FRAME_SECONDS = 0.04  # a GIF counts in hundredths
EPISODE_SECONDS, MOST_STEPS = 20, 5000  # a longer episode is hurried, or in real time is cut
ENDING_SECONDS, LAST_SECONDS = 0.4, 2.0
STILLS, STILL_SECONDS = 40, 0.3
CLIPS, CLIP_SECONDS, CLIP_SPEED = 6, 3, 2  # hurried, so that a short clip reaches an ending


def film_episode(subject: Subject, path: Path, report: Report) -> list[str]:
    runs = subject.runs
    reports = shared_among(runs, report)
    with _studios(subject, subject.timelines) as studios:
        films = [
            studio.episode(
                f"After {plural(runs[name].steps, 'step')}", EPISODE_SECONDS, reports[name]
            )
            for name, studio in studios.items()
        ]
        write_gif(path, together(films))
    note = ["The episode goes on for longer than the film."]
    return gathered({name: note * studio.cut_short for name, studio in studios.items()})


def film_learning(subject: Subject, path: Path, report: Report) -> list[str]:
    runs = subject.runs
    longest = max(runs.values(), key=lambda run: run.steps)
    clips = isinstance(longest.world, ContinuousWorld)
    stops = _stops(longest, CLIPS if clips else STILLS)
    halves = shared_among(("replay", "drawing"), report)
    reports = shared_among(runs, halves["replay"])
    replays = {name: Replay(run, run.steps, reports[name]) for name, run in runs.items()}

    def scene(name: str, stop: int) -> Iterator[Frame]:
        studio, end, last = studios[name], runs[name].steps, stop == stops[-1]
        step = replays[name].go_near(min(stop, end))
        caption = f"Step {step:,} of {end:,}"
        if clips:
            caption += f", at {CLIP_SPEED}× speed"
            seconds = CLIP_SECONDS + LAST_SECONDS * last
            yield from studio.episode(caption, seconds, rest=0.6 + last, speed=CLIP_SPEED)
        else:
            yield studio.still(caption, LAST_SECONDS if last else STILL_SECONDS)

    def frames() -> Iterator[Frame]:
        for index, stop in enumerate(stops):
            yield from together([scene(name, stop) for name in runs])
            halves["drawing"]((index + 1) / len(stops))

    with _studios(subject, {name: each.timeline for name, each in replays.items()}) as studios:
        write_gif(path, frames())
    return []


@contextmanager
def _studios(subject: Subject, timelines: dict[str, Timeline]) -> Iterator[dict[str, "_Studio"]]:
    """One for each racer, all of one size."""
    runs, studios = subject.runs, {}
    about, size = racer_names(runs), max(map(_size_for, runs.values()))
    with ExitStack() as stack:
        for name, run in runs.items():
            alone = f"{title_of(run)}, seed {run.setup.seed}"
            title = f"{name.capitalize()}: {about[name]}" if name else alone
            studios[name] = stack.enter_context(closing(_Studio(timelines[name], title, size)))
        yield studios


def _stops(run: Run, count: int) -> list[int]:
    """Step 0, then steps evenly spaced on a log scale, from where there is something to see."""
    share = 50 if isinstance(run.world, ContinuousWorld) else 300
    first = max(min(run.setup.tuning.effort, run.steps) / share, 1)
    later = np.geomspace(first, max(run.steps, 1), count - 1).round()
    return sorted({0, run.steps, *(min(int(step), run.steps) for step in later)})


class _Studio:
    """A stage with no window, where time passes only from frame to frame."""

    def __init__(self, timeline: Timeline, title: str, size: tuple[int, int]) -> None:
        pygame.font.init()
        self.cut_short = False
        self._workers = Workers()
        self._lane, self._title = Lane(timeline, self._workers), title
        canvas = Canvas(pygame.Surface(size, 0, 32), SCALE, load_theme("dark"))
        # The session stays idle: the context is handed each frame's run and step directly.
        self._context = context = Context(Session(None), Widgets(canvas))
        context.snapshot = replace(context.snapshot, playing=True)

    def close(self) -> None:
        self._context.close()
        self._workers.close()

    def still(self, caption: str, seconds: float) -> Frame:
        """The run as it stands."""
        view = self._context.run = self._lane.view()
        shown = Shown(None, (view.scene, view.scene), view.state, view.estimate, 60, 1)
        noun = "sweep" if view.setup.agent.plans else "episode"
        return self._draw(shown, caption, plural(view.episodes, noun)), seconds

    def episode(
        self,
        caption: str,
        longest: float,
        report: Report | None = None,
        rest: float = LAST_SECONDS,
        speed: float = 1,
    ) -> Iterator[Frame]:
        """A greedy one, of at most `longest` seconds. Every film of a run has the same start."""
        view = self._context.run = self._lane.view()
        world, estimate, limit = view.world, view.estimate, view.settings["max_steps"]

        def rollout(limit: int) -> Rollout:
            return Rollout(world, view.settings["gamma"], limit, viewing_rng(view.setup.seed))

        rate = natural_rate(world) * speed
        most = math.ceil(longest * rate) if isinstance(world, ContinuousWorld) else MOST_STEPS
        length = rollout(min(limit, most)).episode(estimate).length
        if not isinstance(world, ContinuousWorld):
            rate = max(rate, length / longest)
        player, taken, total = rollout(limit), 0, 0.0
        frames = math.ceil((length / rate + ENDING_SECONDS) / FRAME_SECONDS)
        for frame in range(frames + 1):
            now = frame * FRAME_SECONDS
            while taken < min(int(now * rate) + 1, length):
                step = player.step(estimate, REMARK)
                taken, total = taken + 1, total + step.reward
            age = now - (taken - 1) / rate
            shown = Shown(step, step.scenes, step.next_state, estimate, age, 1 / rate, True)
            facts = f"greedy policy · step {taken:,} · total reward {brief(total)}"
            if taken == length and age * rate >= 1:
                self.cut_short = not step.ending
                facts += f" · {step.ending or 'it goes on'}"
            yield self._draw(shown, caption, facts), rest if frame == frames else FRAME_SECONDS
            if report:
                report(frame / frames)

    def _draw(self, shown: Shown, caption: str, facts: str) -> Array:
        context, canvas, theme = self._context, self._context.canvas, self._context.theme
        context.shown = shown
        context.ui.begin()
        painter = painter_of(context)
        # The plainest scene: a background that changes in every frame would swell the file.
        scenes = [*painter.scene_views] if isinstance(painter, ContinuousPainter) else []
        painter.view = scenes[-1] if scenes else next(iter(painter.views()))
        area = painter.area = inset(canvas.rect, MARGIN, HEADER, MARGIN, CAPTION)
        canvas.fill(canvas.rect, theme.panel)
        with canvas.clipped(area):
            painter.draw(area)

        header, foot = FRect(area.left, 0, area.width, HEADER), area.bottom + CAPTION / 2
        right = header.right
        if painter.scale:
            right = colour_bar(canvas, header, painter.scale, painter.scale_label) - MARGIN
        title = canvas.shortened(self._title, STRONG, right - area.left)
        canvas.text(title, header.midleft, STRONG)
        canvas.text(caption, (area.left, foot), STRONG.sized(16), theme.accent)
        canvas.text(facts, (area.right, foot), BODY, theme.dim, "right")
        surface = canvas.surface
        pixels = np.frombuffer(pygame.image.tobytes(surface, "RGB"), np.uint8)
        return pixels.reshape(surface.height, surface.width, 3)


def _size_for(run: Run) -> tuple[int, int]:
    """A map gets a frame of its own shape."""
    if run.world.layout is None:
        return WIDTH, HEIGHT
    rows, columns = run.world.layout.shape
    return WIDTH, int(np.clip(WIDTH * rows / columns + 100, 280, WIDTH if rows > 12 else 600))
