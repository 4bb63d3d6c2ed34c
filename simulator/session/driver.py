"""The state of the learner's thread, and the commands that play and step it.

Other commands are functions of a driver, in `opening`, `steering`, `editing`, `piloting` and
`travel`.
"""

import math
import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from simulator.common.files import diverted_note, diverting_if_in_use
from simulator.common.words import plural
from simulator.run.reference_curve import Ghost
from simulator.run.saving import storage
from simulator.run.timeline import ROUNDS_DIFFERENTLY
from simulator.session.autosaver import Autosaver, is_much_work
from simulator.session.capture import saved_experiment
from simulator.session.jobs import Workers
from simulator.session.memory import Trimmer, freeze_what_was_loaded
from simulator.session.notices import Notice, Notices, Offer
from simulator.session.open_run import Lane
from simulator.session.player import LONGEST_SEEK, Mode, Player
from simulator.session.saver import Saver
from simulator.session.seek import Seek
from simulator.session.snapshot import Snapshot
from simulator.worlds.presets import PRESETS

MOST_SHELVED = 12
SHELVED_BYTES = 4 * 2**20  # of checkpoints, for each run that is not on the stage
PROMPT_SECONDS = 0.1  # a replay that takes longer shows its progress
PATIENT_SECONDS = 3  # from its start, during which a command waits for it to arrive


class StillReplaying(Exception):
    """The command was not carried out, since the run is on its way to another step."""


class Driver:
    def __init__(self, speed: float | None, publish: Callable[[], None]) -> None:
        self.player = Player(speed)
        self.notices = Notices()
        self.workers = Workers()
        self._trimmer = Trimmer(self.workers.trimmer)
        self.saver = Saver(self.notices)
        self.autosaver = Autosaver(self.saver, self.pins_of)
        self.pins: dict[str, tuple[Ghost, ...]] = {}  # by world
        self.put_aside: Lane | None = None
        self.journey: Seek | None = None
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

    @property
    def _off_stage(self) -> list[Lane]:
        return [*self.shelf[:-1], *filter(None, [self.put_aside])]

    def pins_of(self, lane: Lane) -> tuple[Ghost, ...]:
        return self.pins.get(lane.run.setup.world_name, ())

    def take(self, lane: Lane, replacing: Lane | None = None) -> Lane | None:
        """Put a run on the stage, in place of `replacing` or else of the one of its name.

        Returns the run that this has put aside, if any.
        """
        if self.shelf:
            self.stop_journey()
            self.autosaver.save(self.lane)
            for each in () if lane is self.lane else self.lane.racers:
                each.timeline.checkpoints.thin(each.run.steps, SHELVED_BYTES)
        namesake = next((each for each in self.shelf if each.name == lane.name), None)
        others = [each for each in self.shelf if each not in (namesake, replacing)]
        self.shelf, replaced = [*others[-MOST_SHELVED:], lane], replacing or namesake
        aside = replaced if replaced and replaced is not lane and replaced.holds_work else None
        self.put_aside = aside or (None if self.put_aside is lane else self.put_aside)
        self.autosaver.make_latest(lane)
        for each in lane.racers:
            each.before_branch = self._keep_future
        self.notices.clear()
        if caveat := lane.run.world.shortcomings or lane.run.setup.tuning.caveat:
            self.notices.show(Notice(caveat))
        if (card := self.after_remarks(self.notices.card or Notice(""))).text:
            self.notices.show(card)
        playing = self.player.mode not in (Mode.PAUSED, Mode.PILOTED)
        self.player.start(Mode.PLAYING if playing else Mode.PAUSED)
        self.speed_up()
        return aside

    def after_remarks(self, notice: Notice) -> Notice:
        """There is one card, so what must be said of a user's own map goes first on it."""
        source = self.lane.source if self.shelf else None
        if not source or (source.name in PRESETS and not source.edited):
            return notice
        if remarks := self.lane.run.remarks:
            return replace(notice, text=" ".join([*remarks, notice.text]).strip(), seconds=math.inf)
        return notice

    def speed_up(self) -> None:
        for lane in self.lane.racers:
            if speed_up := lane.run.speed_up():
                self._compiling = self.workers.compiler.submit(speed_up)

    def copy_of(self, lane: Lane) -> Lane:
        copy = Lane(lane.timeline.copy(), self.workers)
        copy.ghosts, copy.later, copy.pace.seconds = lane.ghosts, lane.later, lane.pace.seconds
        copy.judge.recall(lane.judge.verdicts, lane.judge.champion)
        copy.checker.distances, copy.lesson = lane.checker.distances, lane.lesson
        return copy

    def branch(self) -> None:
        """Call before changing the run. If it had gone back, what came later is put aside."""
        self.finish_journey()
        self.lane.branch()

    def _keep_future(self, lane: Lane) -> None:
        """Of the run on the stage or its rival, which is about to drop it."""
        stage, timeline, run = self.lane, lane.timeline, lane.run
        if not is_much_work(timeline.end - run.steps, timeline.log[len(run.log) :]):
            self.autosaver.save_dropped_steps(stage)
            return
        whole = self.put_aside = self.copy_of(stage)
        whole.rival = stage.rival and self.copy_of(stage.rival)
        self.autosaver.hand_over(stage, whole)
        self.autosaver.save(whole)

        def bring_back(driver: Driver) -> None:
            driver.take(whole)
            driver.travel(whole.timeline.end)

        lane.ghosts = (lane.later._replace(name="first time"),) if lane.later else lane.ghosts
        undo = Offer("Undo", bring_back, "Go back to the run as it first went.")
        text = f"A new future from step {run.steps:,}. The first one's curve stays, faintly."
        self.notices.show(Notice(text, (undo,), seconds=15))

    def travel(self, step: int, then: Notice | None = None, mode: Mode = Mode.PAUSED) -> None:
        """Go to a step that has been reached before. A rival that never got so far learns on."""
        step = min(max(step, 0), self.lane.timeline.end)
        self.notices.remark = None
        self._seek(step, then, mode)

    def _seek(self, step: int, then: Notice | None, mode: Mode) -> None:
        self.lane.run.world.insist("rewind")
        origin = self.journey.origin if self.journey else self.lane.run.steps
        self.player.start(Mode.PAUSED)
        self.journey = Seek(self.lane, origin, step, then, mode)
        deadline = time.monotonic() + PROMPT_SECONDS
        while self.journey and time.monotonic() < deadline:
            self._journey_on(self.journey)
        if self.journey and self.offering_undo:
            self.notices.say(f"Replaying to step {step:,}…", 2)
        elif self.journey:
            cancel = Offer("Cancel", lambda driver: driver.travel(origin), "Stay where you were.")
            self.notices.show(
                Notice(f"Replaying to step {step:,}…", (cancel,), progress=self._progress)
            )

    def _journey_on(self, journey: Seek) -> None:
        if not journey.work():
            return
        self.journey, self.notices.card = None, journey.then or self._lasting_notice()
        exact = journey.goal == journey.asked
        if not exact:
            text = (
                f"This is step {journey.goal:,}, the nearest that was saved. The steps between "
                f"cannot be worked out again, since {ROUNDS_DIFFERENTLY}."
            )
            self.notices.show(replace(journey.then or Notice(""), text=text, while_rewound=True))
        self.player.start(journey.mode if exact or journey.mode is Mode.PLAYING else Mode.PAUSED)
        for lane in self.lane.racers:
            lane.animate(1e-3)
            lane.notice_changes()
            lane.checker.start_afresh()

    def _lasting_notice(self) -> Notice | None:
        card = self.notices.card
        return None if card and (card.while_rewound or card.progress == self._progress) else card

    def finish_journey(self) -> None:
        """Arrive, so that a command acts at the step that was asked for. A long way refuses it."""
        if not self._arrives_soon():
            raise StillReplaying

    def stop_journey(self) -> None:
        """For leaving the run: arrive if that is quick, and else stop on the way."""
        if not self._arrives_soon() and self.journey:
            self.journey.cut_short()
        while self.journey:
            self._journey_on(self.journey)

    def _arrives_soon(self) -> bool:
        while self.journey and time.monotonic() < self.journey.began + PATIENT_SECONDS:
            self._journey_on(self.journey)
        return not self.journey

    def play(self) -> None:
        if self.journey:
            self.journey.mode = Mode.PLAYING
            return
        self.player.start(Mode.PLAYING)
        if self.notices.card and self.notices.card.is_error:
            self.dismiss()

    def pause(self) -> None:
        outrun = self.player.outrun(self.lane)
        self.pause_at_once()
        if outrun and self.lane.can_go_on and not self.lane.run.learner.settled:
            self.lane.step()  # so that there is an equation to read

    def pause_at_once(self) -> None:
        self.player.start(Mode.PAUSED)
        if self.journey:
            self.journey.mode = Mode.PAUSED

    def toggle(self) -> None:
        self.notices.remark = None
        if (self.journey.mode if self.journey else self.player.mode) is Mode.PAUSED:
            self.play()
        else:
            self.pause()

    def step(self, action: Any = None) -> None:
        self.finish_journey()
        self.player.start(Mode.PAUSED)
        self.lane.practice = self.notices.remark = None
        if action is not None:
            self.branch()
            for lane in self.lane.racers:
                if not lane.timeline.reaches(lane.run.steps + 1):
                    lane.branch()
        if action is None and not self.lane.can_go_on:
            self._seek(self.lane.run.steps + 1, None, Mode.PAUSED)
        else:
            self.lane.step(action)

    def episode(self) -> None:
        """Play to the end of this episode; asked again, jump there."""
        self.finish_journey()
        self.player.start(Mode.FINISHING if self.player.mode is Mode.EPISODE else Mode.EPISODE)

    def seek_change(self) -> None:
        self.finish_journey()
        self.player.start(Mode.SEEKING)

    def place(self, state: Any) -> None:
        self.player.start(Mode.PAUSED)
        self.branch()
        self.lane.place(state)

    def set_speed(self, speed: float | None) -> None:
        self.player.speed = speed

    def save(self, path: Path) -> None:
        write = self.saving(path)

        def job() -> str:
            with diverting_if_in_use() as diverted:
                write()
            return diverted_note(diverted) or f"Saved {path}"

        self.saver.submit(job)

    def saving(self, path: Path) -> Callable[[], None]:
        """The slow part of saving what is on the stage, for a worker."""
        return partial(storage.write, path, saved_experiment(self.lane, self.pins_of(self.lane)))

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
        self.saver.update()
        if self.journey:
            self._journey_on(self.journey)
            return 0
        self.autosaver.update(self.lane, self._off_stage)
        learning = self.player.mode is not Mode.PAUSED and not self.lane.practice
        if learning and not self.lane.can_go_on:
            self._seek(self.lane.run.steps + 1, None, self.player.mode)
            return 0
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
            lane.view(self.pins_of(lane)) if lane else None,
            (self.journey.mode if self.journey else player.mode) is not Mode.PAUSED,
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
        return self.journey.progress if self.journey else 1

    def close(self) -> None:
        if self.shelf:
            self.stop_journey()
            self.autosaver.save_all(self.lane, self._off_stage)
            self.autosaver.make_latest(self.lane)
        self.saver.close()
        self.workers.close()
