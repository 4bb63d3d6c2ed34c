"""The state of the learner's thread, and the commands that play and step it.

Other commands are functions of a driver, in `opening`, `steering`, `editing`, `piloting` and
`travel`.
"""

import time
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from typing import Any, NamedTuple

from simulator.live.jobs import Workers
from simulator.live.lane import Lane
from simulator.live.memory import Trimmer, freeze_what_was_loaded
from simulator.live.notices import Notice, Notices, Offer
from simulator.live.player import LONGEST_SEEK, Mode, Player
from simulator.live.saver import Saver
from simulator.live.snapshot import Ghost, Snapshot
from simulator.words import plural

MOST_SHELVED = 12
SHELVED_BYTES = 4 * 2**20  # of checkpoints, for each run that is not on the stage
PROMPT_SECONDS = 0.1  # a replay that takes longer shows its progress
WORTH_KEEPING = 200  # steps of a dropped future that earn an offer to undo


class Journey(NamedTuple):
    origin: int
    setting_out: int  # the step that replay began from
    goal: int
    then: Notice | None
    mode: Mode


class Driver:
    def __init__(self, speed: float | None, publish: Callable[[], None]) -> None:
        self.player = Player(speed)
        self.notices = Notices()
        self.workers = Workers()
        self._trimmer = Trimmer(self.workers.trimmer)
        self.saver = Saver(self.notices)
        self.pins: dict[str, tuple[Ghost, ...]] = {}  # by world
        self.put_aside: Lane | None = None
        self.journey: Journey | None = None
        self.publish = publish  # for commands that take a while
        self.commands_done = 0
        self.busy = ""
        self.shelf: list[Lane] = []  # the latest run of each world and agent; the last is current
        self._compiling: Future[None] | None = None

    @property
    def lane(self) -> Lane:
        return self.shelf[-1]

    @property
    def offering_undo(self) -> bool:
        card = self.notices.card
        return card is not None and any(offer.label == "Undo" for offer in card.offers)

    def take(self, lane: Lane) -> None:
        """Put a run on the stage."""
        if self.shelf:
            self.finish_journey()
            self.saver.autosave(self.lane)
            self.lane.timeline.checkpoints.thin(self.lane.run.steps, SHELVED_BYTES)
        others = [each for each in self.shelf if each.name != lane.name]
        self.shelf = [*others[-MOST_SHELVED:], lane]
        self.notices.clear()
        if caveat := lane.run.world.shortcomings or lane.run.setup.tuning.caveat:
            self.notices.show(Notice(caveat))
        playing = self.player.mode not in (Mode.PAUSED, Mode.PILOTED)
        self.player.start(Mode.PLAYING if playing else Mode.PAUSED)
        self.speed_up()

    def speed_up(self) -> None:
        if speed_up := self.lane.run.speed_up():
            self._compiling = self.workers.compiler.submit(speed_up)

    def copy_of(self, lane: Lane) -> Lane:
        copy = Lane(lane.timeline.copy(), self.workers)
        copy.ghosts, copy.later, copy.pace.seconds = lane.ghosts, lane.later, lane.pace.seconds
        copy.judge.verdicts, copy.judge.champion = lane.judge.verdicts, lane.judge.champion
        copy.checker.distances, copy.lesson = lane.checker.distances, lane.lesson
        return copy

    def branch(self) -> None:
        """Call before changing the run. If it had gone back, what came later is put aside."""
        self.finish_journey()
        lane = self.lane
        if lane.timeline.end - lane.run.steps >= WORTH_KEEPING:
            whole = self.put_aside = self.copy_of(lane)

            def bring_back(driver: Driver) -> None:
                driver.take(whole)
                driver.travel(whole.timeline.end)

            lane.ghosts = (lane.later._replace(name="first time"),) if lane.later else lane.ghosts
            undo = Offer("Undo", bring_back, "Go back to the run as it first went.")
            text = (
                f"A new future from step {lane.run.steps:,}. The first one's curve stays, faintly."
            )
            self.notices.show(Notice(text, (undo,), seconds=15))
        lane.branch()

    def travel(self, step: int, then: Notice | None = None, mode: Mode = Mode.PAUSED) -> None:
        """Go to a step that has been reached before."""
        origin = self.journey.origin if self.journey else self.lane.run.steps
        self.player.start(Mode.PAUSED)
        self.notices.remark = None
        step = min(max(step, 0), *(lane.timeline.end for lane in self.lane.racers))
        for lane in self.lane.racers:
            lane.set_out_for(step)
        self.journey = Journey(origin, self.lane.run.steps, step, then, mode)
        deadline = time.monotonic() + PROMPT_SECONDS
        while self.journey and time.monotonic() < deadline:
            self._journey_on(self.journey)
        if self.journey:
            cancel = Offer("Cancel", lambda driver: driver.travel(origin), "Stay where you were.")
            self.notices.show(
                Notice(f"Replaying to step {step:,}…", (cancel,), progress=self._progress)
            )

    def _journey_on(self, journey: Journey) -> None:
        if behind := [lane for lane in self.lane.racers if lane.run.steps < journey.goal]:
            behind[0].approach(journey.goal)
            return
        self.journey, self.notices.card = None, journey.then or self._lasting_notice()
        self.player.start(journey.mode)
        for lane in self.lane.racers:
            lane.animate(1e-3)
            lane.notice_changes()
            lane.checker.start_afresh()

    def _lasting_notice(self) -> Notice | None:
        card = self.notices.card
        return None if card and (card.while_rewound or card.progress == self._progress) else card

    def finish_journey(self) -> None:
        """Stop replaying, where it has got to."""
        if self.journey:
            reached = max(lane.run.steps for lane in self.lane.racers)
            self.journey = self.journey._replace(goal=reached, then=None, mode=Mode.PAUSED)
        while self.journey:
            self._journey_on(self.journey)

    def play(self) -> None:
        self.finish_journey()
        self.player.start(Mode.PLAYING)
        if self.notices.card and self.notices.card.is_error:
            self.dismiss()

    def pause(self) -> None:
        outrun = self.player.outrun(self.lane)
        self.player.start(Mode.PAUSED)
        if outrun and not self.lane.run.learner.settled:
            self.lane.step()  # so that there is an equation to read

    def toggle(self) -> None:
        self.notices.remark = None
        if self.player.mode is Mode.PAUSED:
            self.play()
        else:
            self.pause()

    def step(self, action: Any = None) -> None:
        self.player.start(Mode.PAUSED)
        self.lane.practice = self.notices.remark = None
        self.finish_journey()
        if action is not None:
            self.branch()
        self.lane.step(action)

    def episode(self) -> None:
        """Play to the end of this episode; asked again, jump there."""
        self.player.start(Mode.FINISHING if self.player.mode is Mode.EPISODE else Mode.EPISODE)

    def seek_change(self) -> None:
        self.player.start(Mode.SEEKING)

    def place(self, state: Any) -> None:
        self.player.start(Mode.PAUSED)
        self.branch()
        self.lane.place(state)

    def set_speed(self, speed: float | None) -> None:
        self.player.speed = speed

    def save(self, path: Path) -> None:
        self.saver.save(self.lane, path)

    def say(self, text: str, seconds: float) -> None:
        self.notices.say(text, seconds)

    def dismiss(self) -> None:
        self.notices.card = None

    def fail(self, message: str, pause: bool) -> None:
        self.notices.complain(message)
        if pause:
            self.journey = None
            self.player.start(Mode.PAUSED)

    def work(self, until: float) -> float:
        """Do what is due, as far as there is time. Returns the seconds until more is."""
        freeze_what_was_loaded()
        self.notices.expire()
        if self._compiling and self._compiling.done():
            compiled, self._compiling = self._compiling, None
            compiled.result()
        if not self.shelf:
            return 1
        if self.journey:
            self._journey_on(self.journey)
            return 0
        self.saver.update(self.lane)
        if self.player.mode is not Mode.PAUSED:
            self._trimmer.update()
        if self.notices.card and self.notices.card.while_rewound and not self.lane.timeline.future:
            self.dismiss()
        seeking = self.player.mode is Mode.SEEKING
        wait = self.player.play(self.lane, until)
        self.lane.observe(resting=self.player.mode in (Mode.PAUSED, Mode.PILOTED))
        if seeking and self.player.mode is Mode.PAUSED:
            self._report_seek()
        return min(wait, 0.01) if self.lane.expecting or self.saver.busy else wait

    def _report_seek(self) -> None:
        sought = self.player.sought
        if sought == LONGEST_SEEK:
            self.notices.say(f"No value changed in {sought:,} steps: it has settled.")
        elif sought > 1:
            self.notices.say(f"Skipped {plural(sought - 1, 'step')} that changed nothing.", 3)

    def status(self) -> object:
        """Differs from its last value whenever a new snapshot would."""
        lane = self.shelf and self.lane.status()
        notices = self.notices.card, self.notices.remark, self.journey
        return lane, self.commands_done, self.player.mode, notices, self._compiling

    def snapshot(self) -> Snapshot:
        lane, player, remark = self.lane if self.shelf else None, self.player, self.notices.remark
        outrun = lane is not None and player.outrun(lane)
        return Snapshot(
            lane.view(self.pins.get(lane.name[0], ())) if lane else None,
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
            self.put_aside is not None,
        )

    def _progress(self) -> float:
        if journey := self.journey:
            done = sum(lane.run.steps - journey.setting_out for lane in self.lane.racers) / len(
                self.lane.racers
            )
            return max(done, 0) / max(journey.goal - journey.setting_out, 1)
        return 1

    def close(self) -> None:
        if self.shelf:
            self.saver.autosave(self.lane)
        self.saver.close()
        self.workers.close()
