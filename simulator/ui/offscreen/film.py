"""GIFs of the stage, drawn off screen by the window's own painters."""

import math
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import numpy as np

from simulator.common.words import brief, plural
from simulator.evaluation.rollout import Rollout, viewing_rng
from simulator.export.gif import Frame, together, write_gif
from simulator.export.heading import gathered, racer_names, title_of
from simulator.export.kinds import Report, shared_among
from simulator.export.replay import RunReplay
from simulator.run.experiment import Experiment
from simulator.run.run import Run
from simulator.run.timeline import Timeline
from simulator.session.pace import natural_rate
from simulator.session.viewer import view_of
from simulator.ui.context.playback import REMARK, Shown
from simulator.ui.offscreen.stage import OffScreenStage, size_for

FRAME_SECONDS = 0.04  # a GIF counts in hundredths
EPISODE_SECONDS, MOST_STEPS = 20, 5000  # a longer episode is hurried, or in real time is cut
ENDING_SECONDS, LAST_SECONDS = 0.4, 2.0
STILLS, STILL_SECONDS = 40, 0.3
CLIPS, CLIP_SECONDS, CLIP_SPEED = 6, 3, 2  # hurried, so that a short clip reaches an ending


def film_episode(experiment: Experiment, path: Path, report: Report) -> list[str]:
    runs = experiment.runs
    reports = shared_among(runs, report)
    with _studios(experiment, experiment.timelines) as studios:
        after = {name: f"After {plural(run.steps, 'step')}" for name, run in runs.items()}
        _share_scale(studios)
        films = [
            studios[name].episode(after[name], EPISODE_SECONDS, reports[name]) for name in runs
        ]
        write_gif(path, together(films))
    note = ["The episode goes on for longer than the film."]
    return gathered({name: note * studio.cut_short for name, studio in studios.items()})


def film_learning(experiment: Experiment, path: Path, report: Report) -> list[str]:
    runs = experiment.runs
    longest = max(runs.values(), key=lambda run: run.steps)
    clips = longest.world.continuous
    stops = _stops(longest, CLIPS if clips else STILLS)
    halves = shared_among(("replay", "drawing"), report)
    reports = shared_among(runs, halves["replay"])
    replays = {name: RunReplay(run, run.steps, reports[name]) for name, run in runs.items()}

    def scene(name: str, step: int, last: bool) -> Iterator[Frame]:
        studio, end = studios[name], runs[name].steps
        caption = f"Step {step:,} of {end:,}"
        if clips:
            caption += f", at {CLIP_SPEED}× speed"
            seconds = CLIP_SECONDS + LAST_SECONDS * last
            yield from studio.episode(caption, seconds, rest=0.6 + last, speed=CLIP_SPEED)
        else:
            yield studio.still(caption, LAST_SECONDS if last else STILL_SECONDS)

    def frames() -> Iterator[Frame]:
        for index, stop in enumerate(stops):
            steps = {name: replays[name].go_near(min(stop, runs[name].steps)) for name in runs}
            _share_scale(studios)
            yield from together([scene(name, steps[name], stop == stops[-1]) for name in runs])
            halves["drawing"]((index + 1) / len(stops))

    with _studios(experiment, {name: each.timeline for name, each in replays.items()}) as studios:
        write_gif(path, frames())
    return []


@contextmanager
def _studios(
    experiment: Experiment, timelines: dict[str, Timeline]
) -> Iterator[dict[str, "_Studio"]]:
    """One for each racer, all of one size."""
    runs, studios = experiment.runs, {}
    about, size = racer_names(runs), max(size_for(run.world) for run in runs.values())
    with ExitStack() as stack:
        for name, run in runs.items():
            alone = f"{title_of(run)}, seed {run.setup.seed}"
            title = f"{name.capitalize()}: {about[name]}" if name else alone
            studios[name] = stack.enter_context(closing(_Studio(timelines[name], title, size)))
        yield studios


def _share_scale(studios: dict[str, "_Studio"]) -> None:
    if len(racers := studios.values()) > 1:
        views = [view_of(each.timeline) for each in racers]
        OffScreenStage.race([each.stage for each in racers], views)


def _stops(run: Run, count: int) -> list[int]:
    """Step 0, then steps evenly spaced on a log scale, from where there is something to see."""
    share = 50 if run.world.continuous else 300
    first = max(min(run.setup.tuning.effort, run.steps) / share, 1)
    later = np.geomspace(first, max(run.steps, 1), count - 1).round()
    return sorted({0, run.steps, *(min(int(step), run.steps) for step in later)})


class _Studio:
    """Films one run. Time passes only from frame to frame."""

    def __init__(self, timeline: Timeline, title: str, size: tuple[int, int]) -> None:
        self.cut_short = False
        self.timeline, self.stage = timeline, OffScreenStage(title, size)

    def close(self) -> None:
        self.stage.close()

    def still(self, caption: str, seconds: float) -> Frame:
        """The run as it stands."""
        view = view_of(self.timeline)
        facts = plural(view.episodes, view.agent.episode_name)
        return self.stage.draw(view, Shown.at_rest(view), caption, facts), seconds

    def episode(
        self,
        caption: str,
        longest: float,
        report: Report | None = None,
        rest: float = LAST_SECONDS,
        speed: float = 1,
    ) -> Iterator[Frame]:
        """A greedy one, of at most `longest` seconds. Every film of a run has the same start."""
        view = view_of(self.timeline)
        world, policy, limit = view.world, view.policy, view.settings["max_steps"]

        def rollout(limit: int) -> Rollout:
            return Rollout(world, view.settings["gamma"], limit, viewing_rng(view.setup.seed))

        rate = natural_rate(world) * speed
        most = math.ceil(longest * rate) if world.continuous else MOST_STEPS
        length = rollout(min(limit, most)).episode(policy).length
        if not world.continuous:
            rate = max(rate, length / longest)
        player, taken, total = rollout(limit), 0, 0.0
        frames = math.ceil((length / rate + ENDING_SECONDS) / FRAME_SECONDS)
        for frame in range(frames + 1):
            now = frame * FRAME_SECONDS
            while taken < min(int(now * rate) + 1, length):
                step = player.step(policy, REMARK)
                taken, total = taken + 1, total + step.reward
            age = now - (taken - 1) / rate
            shown = Shown(step, step.scenes, step.next_state, policy, age, 1 / rate, True)
            facts = f"greedy policy · step {taken:,} · total reward {brief(total)}"
            if taken == length and age * rate >= 1:
                self.cut_short = not step.ending
                facts += f" · {step.ending or 'it goes on'}"
            picture = self.stage.draw(view, shown, caption, facts)
            yield picture, rest if frame == frames else FRAME_SECONDS
            if report:
                report(frame / frames)
