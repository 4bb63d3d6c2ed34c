"""Taking a run, or both sides of a race, to a step, a few milliseconds at a time."""

import time
from dataclasses import replace

from simulator.engine.loop import NEVER
from simulator.run.timeline import ROUNDS_DIFFERENTLY
from simulator.session.notices import Notice, Notices, Offer
from simulator.session.open_run import OpenRun
from simulator.session.player import Mode, Player

PROMPT_SECONDS = 0.1  # a replay that takes longer shows its progress
PATIENT_SECONDS = 3  # from its start, during which a command waits for it to arrive


class StillReplaying(Exception):
    """The command was not carried out, since the run is on its way to another step."""


class Seek:
    """One replay to a step. If that cannot be replayed here, it ends at the nearest stored one."""

    def __init__(self, open_run: OpenRun, step: int) -> None:
        self.racers, self.asked, self.goal = open_run.racers, step, step
        self.began, self.progress = time.monotonic(), 0.0
        self._forward: bool | None = None  # which way the nearest stored step is looked for
        self._first_step: int | None = None

    def work(self) -> bool:
        """Returns whether it has arrived."""
        if self._first_step is None:
            self._prepare()
        elif behind := [each for each in self.racers if each.run.steps < self.goal]:
            behind[0].slices.replay_toward(self.goal)
            reached = sum(each.run.steps for each in self.racers) / len(self.racers)
            self.progress = (reached - self._first_step) / (self.goal - self._first_step)
        else:
            return True
        return False

    def cut_short(self) -> None:
        """Stop as soon as all are at one step."""
        steps = [each.run.steps for each in self.racers]
        self.asked = self.goal = min(steps) if self._first_step is None else max(steps)
        self._forward = False

    def _prepare(self) -> None:
        goal, racers = self.goal, self.racers
        # The very next step is taken, not jumped to, if it replays: then it can be explained.
        next_to = [each for each in racers if each.run.steps == goal - 1]
        unchecked = [each for each in racers if each.timeline.needs_check(goal)]
        unchecked += [each for each in next_to if each.timeline.stored.replays(goal) is None]
        if unchecked:
            self.progress = unchecked[0].slices.check_replay(goal)
        elif blocked := [each for each in racers if not each.timeline.reaches(goal)]:
            self._go_round(blocked[0])
        else:
            for each in racers:
                steps_there = each in next_to and each.timeline.stored.replays(goal)
                if (each.timeline.future or each.run.steps > goal) and not steps_there:
                    each.jump_toward(goal)
            self._first_step = min(each.run.steps for each in racers)

    def _go_round(self, blocked: OpenRun) -> None:
        around = blocked.timeline.stored.around(self.goal)
        assert around is not None
        before, after = (each.step for each in around)
        if self._forward is None:
            self._forward = before <= blocked.run.steps < self.goal
        if self._forward and any(each.timeline.end < self.goal for each in self.racers):
            blocked.branch()  # the other racer is learning anew, so this one has to as well
        else:
            self.goal = after if self._forward else before


class FirstSeek(Seek):
    """Learning a new run as far as a step or the end of an episode, whichever comes first."""

    def __init__(self, open_run: OpenRun, step: int, episode: int) -> None:
        super().__init__(open_run, step)
        self._episode, self._learning = episode, True

    def work(self) -> bool:
        if not self._learning:
            return super().work()
        open_run, run = self.racers[0], self.racers[0].run
        open_run.pace.stop_watching()
        # It waits for the tests and the exact answer, or their curves would have no points.
        if allowed := open_run.steps_allowed:
            open_run.slices.learn_toward(min(self.goal, run.steps + allowed), self._episode)
        else:
            time.sleep(0.001)
        open_run.observe(resting=False)
        self.progress = max(run.steps / self.goal, run.episodes / self._episode)
        if self.progress >= 1:
            self.cut_short()
            if "rewind" not in run.world.limits.cannot:
                open_run.jump_toward(self.goal - 1)  # so that the last step can be explained
        return False

    def cut_short(self) -> None:
        if self._learning:
            self._learning, self._first_step = False, 0
        super().cut_short()


class Seeker:
    """Runs one `Seek` at a time. The player is paused meanwhile, and a card shows the progress."""

    def __init__(self, player: Player, notices: Notices) -> None:
        self._player, self._notices = player, notices
        self._seek: Seek | None = None
        self._origin = 0  # the step that Cancel goes back to
        self._then: Notice | None = None  # the card to show on arrival
        self._mode = Mode.PAUSED  # how to play on arrival

    @property
    def active(self) -> bool:
        return self._seek is not None

    @property
    def mode(self) -> Mode:
        """How the run is playing, or will be once it has arrived."""
        return self._mode if self._seek else self._player.mode

    def on_arrival(self, mode: Mode) -> None:
        self._mode = mode

    def destination(self, open_run: OpenRun) -> int:
        return self._seek.goal if self._seek else open_run.run.steps

    def go_to(
        self, open_run: OpenRun, step: int, then: Notice | None = None, mode: Mode = Mode.PAUSED
    ) -> None:
        """Go to a step that has been reached before. A rival that never got so far learns on."""
        self._notices.clear_remark()
        self.start(open_run, min(max(step, 0), open_run.timeline.end), then, mode)

    def start(
        self, open_run: OpenRun, step: int, then: Notice | None = None, mode: Mode = Mode.PAUSED
    ) -> None:
        open_run.run.world.limits.insist("rewind")
        origin = self._origin = self._origin if self._seek else open_run.run.steps
        self._player.start(Mode.PAUSED)
        self._seek, self._then, self._mode = Seek(open_run, step), then, mode
        if self._arrives_within(PROMPT_SECONDS):
            return
        text = f"Replaying to step {step:,}…"
        if self._notices.offers_undo:
            self._notices.say(text, 2)
            return
        cancel = Offer(
            "Cancel", lambda driver: self.go_to(driver.open_run, origin), "Stay where you were."
        )
        self._notices.show(Notice(text, (cancel,), progress=self._progress))

    def learn(self, open_run: OpenRun, step: int = NEVER, episode: int = NEVER) -> None:
        """Learn a new run this far. Any card that is up comes back on arrival."""
        self._player.start(Mode.PAUSED)
        self._seek, self._origin = FirstSeek(open_run, step, episode), 0
        self._then, self._mode = self._notices.card, Mode.PAUSED
        if not self._arrives_within(PROMPT_SECONDS):
            cancel = Offer("Cancel", lambda _: self._cut_short(), "Stop where it has got to.")
            self._notices.show(Notice("Learning that run…", (cancel,), progress=self._progress))

    def _cut_short(self) -> None:
        if self._seek:
            self._seek.cut_short()
            self._notices.clear_remark()  # it may be about where it was going
            self._then, self._mode = None, Mode.PAUSED

    def work(self) -> None:
        if (seek := self._seek) is None or not seek.work():
            return
        self._seek, notices = None, self._notices
        notices.leave_past()
        if self._then:
            notices.show(self._then)
        elif notices.card and notices.card.progress == self._progress:
            notices.dismiss()
        exact = seek.goal == seek.asked
        if not exact:
            text = (
                f"This is step {seek.goal:,}, the nearest that was saved. The steps between "
                f"cannot be worked out again, since {ROUNDS_DIFFERENTLY}."
            )
            notices.show(replace(self._then or Notice(""), text=text, while_rewound=True))
        self._player.start(self._mode if exact or self._mode is Mode.PLAYING else Mode.PAUSED)
        for racer in seek.racers:
            racer.arrive()

    def finish(self) -> None:
        """Arrive, so that a command acts at the step asked for. If that is slow, refuse it."""
        if not self._arrives_within(PATIENT_SECONDS):
            raise StillReplaying

    def stop(self) -> None:
        """For leaving the run: arrive if that is quick, and else stop on the way."""
        if not self._arrives_within(PATIENT_SECONDS):
            self._cut_short()
        while self._seek:
            self.work()

    def abandon(self) -> None:
        """After an error, which would only come again."""
        self._seek = None

    def _arrives_within(self, seconds: float) -> bool:
        while self._seek and time.monotonic() < self._seek.began + seconds:
            self.work()
        return not self._seek

    def _progress(self) -> float:
        return self._seek.progress if self._seek else 1
