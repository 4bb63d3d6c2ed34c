"""The state of the learner's thread, and the commands that play and step it.

Other commands are functions of a driver, in `opening`, `steering` and `editing`.
"""

from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from simulator.live.jobs import Workers
from simulator.live.lane import Lane
from simulator.live.notices import Notice, Notices
from simulator.live.player import LONGEST_SEEK, Mode, Player
from simulator.live.snapshot import Snapshot
from simulator.words import plural

MOST_SHELVED = 12


class Driver:
    def __init__(self, speed: float | None, publish: Callable[[], None]) -> None:
        self.player = Player(speed)
        self.notices = Notices()
        self.workers = Workers()
        self.publish = publish  # for commands that take a while
        self.commands_done = 0
        self.busy = ""
        self.shelf: list[Lane] = []  # the latest run of each world and agent; the last is current
        self._compiling: Future[None] | None = None

    @property
    def lane(self) -> Lane:
        return self.shelf[-1]

    def take(self, lane: Lane) -> None:
        """Put a run on the stage."""
        others = [each for each in self.shelf if each.name != lane.name]
        self.shelf = [*others[-MOST_SHELVED:], lane]
        self.notices.clear()
        if caveat := lane.run.setup.tuning.caveat:
            self.notices.show(Notice(caveat))
        playing = self.player.mode not in (Mode.PAUSED, Mode.PILOTED)
        self.player.start(Mode.PLAYING if playing else Mode.PAUSED)
        if speed_up := lane.run.speed_up():
            self._compiling = self.workers.compiler.submit(speed_up)

    def play(self) -> None:
        self.player.start(Mode.PLAYING)
        if self.notices.card and self.notices.card.is_error:
            self.dismiss()

    def pause(self) -> None:
        outrun = self.player.outrun(self.lane)
        self.player.start(Mode.PAUSED)
        if outrun and not self.lane.run.learner.settled:
            self.lane.step()  # so that there is an equation to read

    def toggle(self) -> None:
        (self.play if self.player.mode is Mode.PAUSED else self.pause)()

    def step(self, action: int | None = None) -> None:
        self.player.start(Mode.PAUSED)
        self.lane.end_practice()
        self.lane.step(action)

    def episode(self) -> None:
        """Play to the end of this episode; asked again, jump there."""
        self.player.start(Mode.FINISHING if self.player.mode is Mode.EPISODE else Mode.EPISODE)

    def seek_change(self) -> None:
        self.player.start(Mode.SEEKING)

    def place(self, state: Any) -> None:
        self.player.start(Mode.PAUSED)
        self.lane.place(state)

    def set_speed(self, speed: float | None) -> None:
        self.player.speed = speed

    def dismiss(self) -> None:
        self.notices.card = None

    def fail(self, message: str, pause: bool) -> None:
        self.notices.complain(message)
        if pause:
            self.player.start(Mode.PAUSED)

    def work(self) -> float:
        """Do what is due. Returns the seconds until more is."""
        self.notices.expire()
        if self._compiling and self._compiling.done():
            compiled, self._compiling = self._compiling, None
            compiled.result()
        if not self.shelf:
            return 1
        seeking = self.player.mode is Mode.SEEKING
        wait = self.player.play(self.lane)
        self.lane.observe()
        if seeking and self.player.mode is Mode.PAUSED:
            self._report_seek()
        return min(wait, 0.01) if self.lane.expecting else wait

    def _report_seek(self) -> None:
        sought = self.player.sought
        if sought == LONGEST_SEEK:
            self.notices.say(f"No value changed in {sought:,} steps: it has settled.")
        elif sought > 1:
            self.notices.say(f"Skipped {plural(sought - 1, 'step')} that changed nothing.", 3)

    def status(self) -> object:
        """Differs from its last value whenever a new snapshot would."""
        lane, notices = self.shelf and self.lane.status(), (self.notices.card, self.notices.remark)
        return lane, self.commands_done, self.player.mode, notices, self._compiling

    def snapshot(self) -> Snapshot:
        lane, player, remark = self.lane if self.shelf else None, self.player, self.notices.remark
        outrun = lane is not None and player.outrun(lane)
        return Snapshot(
            lane.view() if lane else None,
            player.mode is not Mode.PAUSED,
            outrun,
            player.rate(lane) if lane else 1,
            player.speed is None,
            player.meter.rate,
            self.busy or ("Compiling the fast loop…" if self._compiling and outrun else ""),
            self.notices.card,
            remark.text if remark else "",
            self.commands_done,
            lane.pilot if lane and player.mode is Mode.PILOTED else None,
        )

    def close(self) -> None:
        self.workers.close()
