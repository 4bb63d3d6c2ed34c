"""Making a `RunView` of a run. It needs no workers and no session."""

import numpy as np

from simulator.common.settings import Effect
from simulator.engine.history import END_STEP
from simulator.run.reference_curve import ReferenceCurve
from simulator.run.state import chosen_by_now
from simulator.run.timeline import Timeline
from simulator.session.snapshot import RunView


def view_of(timeline: Timeline) -> RunView:
    """A run as it stands, neither solved nor tested."""
    viewer = Viewer(timeline)
    viewer.refresh()
    return viewer.view()


class Viewer:
    """Caches what is slow to work out and changes only when the user changes the run."""

    def __init__(self, timeline: Timeline) -> None:
        self._timeline = timeline
        self._marks: object = None
        self._log_read: tuple[object, int] = None, 0  # which log, and how far
        self._world_key: object = None

    def refresh(self) -> bool:
        """Bring `source`, `chosen` and `world` up to date. Returns whether the run was changed."""
        run = self._timeline.run
        if run.marks is self._marks:
            return False
        self._marks, setup, layout = run.marks, run.setup, run.world.layout
        edited = layout and setup.layout and not layout.same_as(setup.layout)
        self.source = setup.source._replace(layout=layout, edited=True) if edited else run.source
        log, read = self._log_read
        if log is not run.log:  # it has gone back
            self.chosen, read = dict(setup.chosen), 0
        self.chosen = run.environment.still_declared(chosen_by_now(self.chosen, run.log[read:]))
        self._log_read = run.log, len(run.log)
        names = (name for name, each in run.world.settings.items() if each.effect >= Effect.ANSWER)
        key = layout, run.source.text, *(run.settings[name] for name in names)
        if key != self._world_key:
            self._world_key, self.world = key, run.world.clone()
        return True

    def episode_span(self, later: ReferenceCurve | None = None) -> tuple[int, int]:
        """The first and last steps of the latest step's episode. `later` knows where it ended."""
        timeline, run = self._timeline, self._timeline.run
        first = min(run.steps - (run.progress.length or run.last_length) + 1, run.steps)
        if not (later and timeline.future and run.progress.length):
            return first, run.steps
        ends = later.record.episodes[:, END_STEP]
        if later.record.count > len(ends) and run.steps < ends[0]:  # too long ago to be on record
            return first, run.steps
        return first, int(np.append(ends, timeline.end)[np.searchsorted(ends, run.steps)])

    def view(self, later: ReferenceCurve | None = None) -> RunView:
        timeline, run = self._timeline, self._timeline.run
        return RunView(
            setup=run.setup,
            agent=run.agent,
            world=self.world,
            source=self.source,
            settings=run.settings,
            chosen=self.chosen,
            steps=run.steps,
            end=timeline.end,
            episodes=run.episodes,
            episode_span=self.episode_span(later),
            state=run.state,
            scene=run.scene,
            rewards=run.rewards,
            score=run.progress.score,
            step=timeline.last_step,
            policy=(policy := run.learner.policy()),
            estimate=policy.estimate,
            record=run.record,
            marks=run.marks,
            settled=run.learner.settled,
            inside=run.learner.inside(),
            clipping=run.learner.clipping(),
        )
