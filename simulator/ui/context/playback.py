"""What the stage shows at this instant: the run's own steps, or a greedy demonstration."""

import time
from dataclasses import dataclass
from typing import Any

from simulator.common.errors import QscopeError
from simulator.common.words import brief, compact
from simulator.evaluation.rollout import Rollout, viewing_rng
from simulator.explain.step import Step
from simulator.learners.policy import Policy
from simulator.session.pace import natural_rate
from simulator.session.player import LINGER_SECONDS
from simulator.session.snapshot import RunView, Snapshot

HOP_SECONDS = 0.3  # the longest that a move between cells takes
SETTLE_SECONDS = 1.2  # by then everything about a step has stopped moving
REMARK = "A demo step: it is not learned from."
SCORES_SHOWN = 4


@dataclass(frozen=True)
class Shown:
    step: Step | None
    scenes: tuple[Any, Any]
    state: Any  # the one that the next action would be taken from
    policy: Policy  # that chose the step
    age: float  # seconds since the step began
    seconds: float  # that its motion takes
    demonstration: bool = False
    sampled: bool = False  # whether training has gone on since the step, too fast to follow
    latest: Step | None = None  # the move that `scenes` are of, if that is not `step`

    @classmethod
    def at_rest(cls, run: RunView) -> "Shown":
        return cls(None, (run.scene, run.scene), run.state, run.policy, age=60, seconds=1)

    @property
    def move(self) -> Step | None:
        """The step that the agent is seen taking."""
        return self.latest or self.step

    @property
    def blend(self) -> float:
        """How far along its motion the step is."""
        return min(self.age / self.seconds, 1)

    @property
    def reached(self) -> Any:
        """The state that the step led to, even if a new episode has since begun."""
        return self.step.next_state if self.step else self.state

    @property
    def between_episodes(self) -> bool:
        """Whether the run's own step ended an episode, so that `state` is the next one's start."""
        return bool(self.step and self.step.ending and not (self.demonstration or self.sampled))

    @property
    def moving(self) -> bool:
        return self.age < self.seconds + SETTLE_SECONDS


class Playback:
    def __init__(self) -> None:
        self.watching_best = False
        self.rollout: Rollout | None = None
        self.scores: list[float] = []  # of the demonstration's latest episodes
        self._subject: object = None
        self._unplayable: object = None
        self._latest: tuple[Step, Policy]
        self._began = 0.0

    def shown(self, run: RunView, outrun: bool) -> Shown:
        now = time.monotonic()
        best = run.best_policy.policy if self.watching_best and run.best_policy else None
        wanted = run.greedy_demo or run.settled or not run.world.finite
        if (best or (outrun and wanted)) and run.world is not self._unplayable:
            try:
                return self._demonstrate(run, best or run.policy, now)
            except QscopeError:  # the world cannot be cloned; the run itself reports why
                self._unplayable = run.world
        self.rollout = None
        if outrun and run.recent.sample:
            return _sampled(run, run.recent.sample, now)
        if run.step is None:
            return Shown.at_rest(run)
        seconds = _motion_seconds(run, run.step_seconds)
        return Shown(run.step, run.step.scenes, run.state, run.policy, now - run.step_time, seconds)

    def _demonstrate(self, run: RunView, policy: Policy, now: float) -> Shown:
        """It always acts on the newest policy, so it improves in mid-episode."""
        seconds, subject = 1 / natural_rate(run.world), (run.world, run.settled, self.watching_best)
        if self.rollout is None or subject != self._subject:
            rng = viewing_rng(run.setup.seed, run.steps)
            self.rollout = Rollout(run.world, run.settings["gamma"], run.settings["max_steps"], rng)
            self._subject, self.scores, due = subject, [], now
        else:
            due = self._began + seconds + (LINGER_SECONDS if self._latest[0].ending else 0)
        if now >= due:
            self._latest = self.rollout.step(policy, REMARK), policy
            self._began = max(due, now - seconds / 2)
            if self._latest[0].ending:
                self.scores = [*self.scores[1 - SCORES_SHOWN :], self._latest[0].score]
        (step, policy), seconds = self._latest, _motion_seconds(run, seconds)
        return Shown(step, step.scenes, step.next_state, policy, now - self._began, seconds, True)


def _sampled(run: RunView, step: Step, now: float) -> Shown:
    """The agent runs on ahead of the equation for as long as its moves join up."""
    if run.step and run.recent.complete:
        timing = now - run.step_time, run.step_seconds
        return Shown(step, run.step.scenes, run.state, run.policy, *timing, False, True, run.step)
    age = now - run.recent.sample_time
    return Shown(step, step.scenes, step.next_state, run.policy, age, HOP_SECONDS, sampled=True)


def playing_caption(snapshot: Snapshot, playback: Playback) -> str:
    """What is on the stage while an agent trains."""
    run = snapshot.run
    if not (run and snapshot.playing and run.agent.acts):
        return ""
    if playback.rollout:
        scores = ", ".join(brief(score, 3) for score in playback.scores)
        whose, steps = "their" if run.rival else "its", compact(float(f"{run.steps:.2g}"))
        text = f"Demo of {whose} best moves after {steps} training steps"
        if run.rival:  # one caption serves both racers, and each scene shows its own score
            return text
        return f"{text}. Latest scores: {scores}" if scores else f"{text}, as training goes on"
    if snapshot.story:
        return snapshot.story
    if snapshot.outrun:
        return "Training at speed: trails show where it goes, and values flash as they change"
    return "Learning by trial and error: every step is shown, random moves included"


def _motion_seconds(run: RunView, seconds: float) -> float:
    return seconds if run.world.continuous else min(seconds, HOP_SECONDS)
