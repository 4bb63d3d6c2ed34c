"""Taking a run, or both sides of a race, to a step, a few milliseconds at a time."""

import time

from simulator.session.notices import Notice
from simulator.session.open_run import OpenRun
from simulator.session.player import Mode


class Seek:
    """Where the step cannot be replayed here, it goes to the nearest stored step instead."""

    def __init__(
        self, open_run: OpenRun, origin: int, step: int, then: Notice | None, mode: Mode
    ) -> None:
        self._racers = open_run.racers
        self.origin, self.asked, self.goal, self.then, self.mode = origin, step, step, then, mode
        self.began, self.progress = time.monotonic(), 0.0
        self._forward: bool | None = None  # which way the nearest stored step is looked for
        self._set_out_from: int | None = None

    def work(self) -> bool:
        """Whether it has arrived."""
        if self._set_out_from is None:
            self._prepare()
        elif behind := [open_run for open_run in self._racers if open_run.run.steps < self.goal]:
            behind[0].approach(self.goal)
            reached = sum(open_run.run.steps for open_run in self._racers) / len(self._racers)
            self.progress = (reached - self._set_out_from) / (self.goal - self._set_out_from)
        else:
            return True
        return False

    def cut_short(self) -> None:
        """Stop as soon as all are at one step."""
        steps = [open_run.run.steps for open_run in self._racers]
        self.asked = self.goal = min(steps) if self._set_out_from is None else max(steps)
        self.then, self.mode, self._forward = None, Mode.PAUSED, False

    def _prepare(self) -> None:
        goal, racers = self.goal, self._racers
        # The very next step is taken, not jumped to, if it replays: then it can be explained.
        next_to = [open_run for open_run in racers if open_run.run.steps == goal - 1]
        unchecked = [open_run for open_run in racers if open_run.timeline.needs_check(goal)]
        unchecked += [open_run for open_run in next_to if open_run.timeline.replays(goal) is None]
        if unchecked:
            self.progress = unchecked[0].check_replay(goal)
        elif blocked := [open_run for open_run in racers if not open_run.timeline.reaches(goal)]:
            self._go_round(blocked[0])
        else:
            for open_run in racers:
                steps_there = open_run in next_to and open_run.timeline.replays(goal)
                if (open_run.timeline.future or open_run.run.steps > goal) and not steps_there:
                    open_run.set_out_for(goal)
            self._set_out_from = min(open_run.run.steps for open_run in racers)

    def _go_round(self, blocked: OpenRun) -> None:
        around = blocked.timeline.stored_around(self.goal)
        assert around is not None
        before, after = (each.step for each in around)
        if self._forward is None:
            self._forward = before <= blocked.run.steps < self.goal
        if self._forward and any(open_run.timeline.end < self.goal for open_run in self._racers):
            blocked.branch()  # the other racer is learning anew, so this one has to as well
        else:
            self.goal = after if self._forward else before
