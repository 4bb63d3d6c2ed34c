"""What the learner's thread shows the window. Nothing in it changes afterwards."""

from dataclasses import dataclass, field
from typing import Any

from simulator.common.settings import Effect, Values
from simulator.engine.history import Record
from simulator.evaluation.greedy import Evaluation, latest_verdict
from simulator.explain.step import Step
from simulator.learners.base import AgentKind
from simulator.learners.clipping import Clipping
from simulator.learners.inside import Inside
from simulator.learners.policy import Estimate, Policy
from simulator.run.marks import Mark
from simulator.run.reference_curve import ReferenceCurve
from simulator.run.setup import Setup
from simulator.session.error_tracker import Check
from simulator.session.evaluator import BestPolicy
from simulator.session.notices import Notice
from simulator.session.recent_steps import RecentSteps
from simulator.sweep.many_runs import ManyRunsView
from simulator.worlds.source import Source
from simulator.worlds.world import World


@dataclass(frozen=True)
class Pilot:
    """A person at the controls."""

    slowed: int = 1  # this many times slower than real time
    teaching: bool = False  # whether their steps are the run's own
    scores: tuple[float, ...] = ()


@dataclass(frozen=True, eq=False)
class RunView:
    setup: Setup  # for its names and declarations; its world belongs to the learner's thread
    agent: AgentKind  # with the user's rule as it is now
    world: World  # a clone, replaced whenever the world changes
    source: Source  # with the map as it has been edited
    settings: Values
    chosen: Values  # by the user, at the start or since
    steps: int
    end: int  # the furthest step reached, if it has since gone back
    episodes: int
    episode_span: tuple[int, int]
    state: Any
    scene: Any
    rewards: tuple[float, ...]  # of the episode under way
    score: float
    step: Step | None  # the last one, if it was taken slowly enough to be explained
    policy: Policy
    estimate: Estimate | None  # its Q and V, if it learns them
    record: Record
    marks: tuple[Mark, ...]
    settled: bool
    inside: Inside | None
    clipping: Clipping | None
    # Only a session has the rest.
    step_time: float = 0.0  # when the stage began to show `step`
    step_seconds: float = 1.0
    recent: RecentSteps = field(default_factory=RecentSteps)
    greedy_demo: bool = False  # asked for, in place of a finite world's fast training
    reference_curves: tuple[ReferenceCurve, ...] = ()
    check: Check | None = None
    evaluations: tuple[Evaluation, ...] = ()
    evaluation: Evaluation | None = None  # the latest verdict, unless stale or before a change
    best_policy: BestPolicy | None = None
    rival: "RunView | None" = None
    lesson: Values | None = None  # the page of a lesson that the run is on

    @property
    def edited(self) -> bool:
        return self.source.edited

    @property
    def last_evaluation(self) -> Evaluation | None:
        """The latest verdict on the world as it is now. Unless current, show it with its step."""
        last = latest_verdict(self.evaluations, self.world)
        if self.evaluation or not last:
            return self.evaluation
        since = (each.step for each in reversed(self.marks) if each.effect >= Effect.ANSWER)
        return last if last.basis and last.step > next(since, -1) else None


@dataclass(frozen=True, eq=False)
class Snapshot:
    run: RunView | None
    playing: bool
    outrun: bool  # too fast to follow step by step
    speed: float
    rising: bool
    achieved: float
    busy: str
    notice: Notice | None
    remark: str
    commands_done: int
    pilot: Pilot | None
    has_put_aside: bool
    story: str = ""  # what is happening, while speed "auto" stops for each new value
    many_runs: ManyRunsView | None = None  # None while that view is closed
