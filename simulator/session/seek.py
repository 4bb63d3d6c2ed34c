"""Taking a run, or both sides of a race, to a step, a few milliseconds at a time."""

import time

from simulator.session.notices import Notice
from simulator.session.open_run import Lane
from simulator.session.player import Mode


class Seek:
    """Where the step cannot be replayed here, it goes to the nearest stored step instead."""

    def __init__(self, lane: Lane, origin: int, step: int, then: Notice | None, mode: Mode) -> None:
        self._racers = lane.racers
        self.origin, self.asked, self.goal, self.then, self.mode = origin, step, step, then, mode
        self.began, self.progress = time.monotonic(), 0.0
        self._forward: bool | None = None  # which way the nearest stored step is looked for
        self._set_out_from: int | None = None

    def work(self) -> bool:
        """Whether it has arrived."""
        if self._set_out_from is None:
            self._prepare()
        elif behind := [lane for lane in self._racers if lane.run.steps < self.goal]:
            behind[0].approach(self.goal)
            reached = sum(lane.run.steps for lane in self._racers) / len(self._racers)
            self.progress = (reached - self._set_out_from) / (self.goal - self._set_out_from)
        else:
            return True
        return False

    def cut_short(self) -> None:
        """Stop as soon as all are at one step."""
        steps = [lane.run.steps for lane in self._racers]
        self.asked = self.goal = min(steps) if self._set_out_from is None else max(steps)
        self.then, self.mode, self._forward = None, Mode.PAUSED, False

    def _prepare(self) -> None:
        goal, racers = self.goal, self._racers
        # The very next step is taken, not jumped to, if it replays: then it can be explained.
        next_to = [lane for lane in racers if lane.run.steps == goal - 1]
        unchecked = [lane for lane in racers if lane.timeline.needs_check(goal)]
        unchecked += [lane for lane in next_to if lane.timeline.replays(goal) is None]
        if unchecked:
            self.progress = unchecked[0].check_replay(goal)
        elif blocked := [lane for lane in racers if not lane.timeline.reaches(goal)]:
            self._go_round(blocked[0])
        else:
            for lane in racers:
                steps_there = lane in next_to and lane.timeline.replays(goal)
                if (lane.timeline.future or lane.run.steps > goal) and not steps_there:
                    lane.set_out_for(goal)
            self._set_out_from = min(lane.run.steps for lane in racers)

    def _go_round(self, blocked: Lane) -> None:
        around = blocked.timeline.stored_around(self.goal)
        assert around is not None
        before, after = (each.step for each in around)
        if self._forward is None:
            self._forward = before <= blocked.run.steps < self.goal
        if self._forward and any(lane.timeline.end < self.goal for lane in self._racers):
            blocked.branch()  # the other racer is learning anew, so this one has to as well
        else:
            self.goal = after if self._forward else before
