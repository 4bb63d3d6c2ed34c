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
from simulator.run.reference_curve import ReferenceCurve
from simulator.run.saving import storage
from simulator.run.timeline import ROUNDS_DIFFERENTLY
from simulator.session.autosaver import Autosaver, is_much_work
from simulator.session.capture import saved_experiment
from simulator.session.jobs import Workers
from simulator.session.memory import Trimmer, freeze_what_was_loaded
from simulator.session.notices import Notice, Notices, Offer
from simulator.session.open_run import OpenRun
from simulator.session.player import LONGEST_SEEK, Mode, Player
from simulator.session.saver import Saver
from simulator.session.seek import Seek
from simulator.session.snapshot import Snapshot
from simulator.worlds.presets import PRESETS

MOST_RECENT_RUNS = 12
OFF_STAGE_BYTES = 4 * 2**20  # of checkpoints, for each run that is not on the stage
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
        self.pins: dict[str, tuple[ReferenceCurve, ...]] = {}  # by world
        self.put_aside: OpenRun | None = None
        self.seek: Seek | None = None
        self.publish = publish  # for commands that take a while
        self.commands_done = 0
        self.busy = ""
        self.recent_runs: list[
            OpenRun
        ] = []  # the latest run of each world and agent; the last is current
        self._compiling: Future[None] | None = None

    @property
    def open_run(self) -> OpenRun:
        return self.recent_runs[-1]

    @property
    def offering_undo(self) -> bool:
        card = self.notices.card
        return card is not None and any(offer.label == "Undo" for offer in card.offers)

    @property
    def _off_stage(self) -> list[OpenRun]:
        return [*self.recent_runs[:-1], *filter(None, [self.put_aside])]

    def pins_of(self, open_run: OpenRun) -> tuple[ReferenceCurve, ...]:
        return self.pins.get(open_run.run.setup.world_name, ())

    def take(self, open_run: OpenRun, replacing: OpenRun | None = None) -> OpenRun | None:
        """Put a run on the stage, in place of `replacing` or else of the one of its name.

        Returns the run that this has put aside, if any.
        """
        if self.recent_runs:
            self.stop_seek()
            self.autosaver.save(self.open_run)
            for each in () if open_run is self.open_run else self.open_run.racers:
                each.timeline.checkpoints.thin(each.run.steps, OFF_STAGE_BYTES)
        namesake = next((each for each in self.recent_runs if each.name == open_run.name), None)
        others = [each for each in self.recent_runs if each not in (namesake, replacing)]
        self.recent_runs, replaced = [*others[-MOST_RECENT_RUNS:], open_run], replacing or namesake
        aside = replaced if replaced and replaced is not open_run and replaced.holds_work else None
        self.put_aside = aside or (None if self.put_aside is open_run else self.put_aside)
        self.autosaver.make_latest(open_run)
        for each in open_run.racers:
            each.before_branch = self._keep_future
        self.notices.clear()
        if caveat := open_run.run.world.shortcomings or open_run.run.setup.tuning.caveat:
            self.notices.show(Notice(caveat))
        if (card := self.after_remarks(self.notices.card or Notice(""))).text:
            self.notices.show(card)
        playing = self.player.mode not in (Mode.PAUSED, Mode.PILOTED)
        self.player.start(Mode.PLAYING if playing else Mode.PAUSED)
        self.speed_up()
        return aside

    def after_remarks(self, notice: Notice) -> Notice:
        """There is one card, so what must be said of a user's own map goes first on it."""
        source = self.open_run.source if self.recent_runs else None
        if not source or (source.name in PRESETS and not source.edited):
            return notice
        if remarks := self.open_run.run.remarks:
            return replace(notice, text=" ".join([*remarks, notice.text]).strip(), seconds=math.inf)
        return notice

    def speed_up(self) -> None:
        for open_run in self.open_run.racers:
            if speed_up := open_run.run.speed_up():
                self._compiling = self.workers.compiler.submit(speed_up)

    def copy_of(self, open_run: OpenRun) -> OpenRun:
        copy = OpenRun(open_run.timeline.copy(), self.workers)
        copy.reference_curves, copy.later, copy.pace.seconds = (
            open_run.reference_curves,
            open_run.later,
            open_run.pace.seconds,
        )
        copy.evaluator.load_state_dict(
            open_run.evaluator.evaluations, open_run.evaluator.best_policy
        )
        copy.error_tracker.distances, copy.lesson = (
            open_run.error_tracker.distances,
            open_run.lesson,
        )
        return copy

    def branch(self) -> None:
        """Call before changing the run. If it had gone back, what came later is put aside."""
        self.finish_seek()
        self.open_run.branch()

    def _keep_future(self, open_run: OpenRun) -> None:
        """Of the run on the stage or its rival, which is about to drop it."""
        stage, timeline, run = self.open_run, open_run.timeline, open_run.run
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

        open_run.reference_curves = (
            (open_run.later._replace(name="first time"),)
            if open_run.later
            else open_run.reference_curves
        )
        undo = Offer("Undo", bring_back, "Go back to the run as it first went.")
        text = f"A new future from step {run.steps:,}. The first one's curve stays, faintly."
        self.notices.show(Notice(text, (undo,), seconds=15))

    def travel(self, step: int, then: Notice | None = None, mode: Mode = Mode.PAUSED) -> None:
        """Go to a step that has been reached before. A rival that never got so far learns on."""
        step = min(max(step, 0), self.open_run.timeline.end)
        self.notices.remark = None
        self._seek(step, then, mode)

    def _seek(self, step: int, then: Notice | None, mode: Mode) -> None:
        self.open_run.run.world.insist("rewind")
        origin = self.seek.origin if self.seek else self.open_run.run.steps
        self.player.start(Mode.PAUSED)
        self.seek = Seek(self.open_run, origin, step, then, mode)
        deadline = time.monotonic() + PROMPT_SECONDS
        while self.seek and time.monotonic() < deadline:
            self._continue_seek(self.seek)
        if self.seek and self.offering_undo:
            self.notices.say(f"Replaying to step {step:,}…", 2)
        elif self.seek:
            cancel = Offer("Cancel", lambda driver: driver.travel(origin), "Stay where you were.")
            self.notices.show(
                Notice(f"Replaying to step {step:,}…", (cancel,), progress=self._progress)
            )

    def _continue_seek(self, seek: Seek) -> None:
        if not seek.work():
            return
        self.seek, self.notices.card = None, seek.then or self._lasting_notice()
        exact = seek.goal == seek.asked
        if not exact:
            text = (
                f"This is step {seek.goal:,}, the nearest that was saved. The steps between "
                f"cannot be worked out again, since {ROUNDS_DIFFERENTLY}."
            )
            self.notices.show(replace(seek.then or Notice(""), text=text, while_rewound=True))
        self.player.start(seek.mode if exact or seek.mode is Mode.PLAYING else Mode.PAUSED)
        for open_run in self.open_run.racers:
            open_run.animate(1e-3)
            open_run.notice_changes()
            open_run.error_tracker.start_afresh()

    def _lasting_notice(self) -> Notice | None:
        card = self.notices.card
        return None if card and (card.while_rewound or card.progress == self._progress) else card

    def finish_seek(self) -> None:
        """Arrive, so that a command acts at the step that was asked for. A long way refuses it."""
        if not self._arrives_soon():
            raise StillReplaying

    def stop_seek(self) -> None:
        """For leaving the run: arrive if that is quick, and else stop on the way."""
        if not self._arrives_soon() and self.seek:
            self.seek.cut_short()
        while self.seek:
            self._continue_seek(self.seek)

    def _arrives_soon(self) -> bool:
        while self.seek and time.monotonic() < self.seek.began + PATIENT_SECONDS:
            self._continue_seek(self.seek)
        return not self.seek

    def play(self) -> None:
        if self.seek:
            self.seek.mode = Mode.PLAYING
            return
        self.player.start(Mode.PLAYING)
        if self.notices.card and self.notices.card.is_error:
            self.dismiss()

    def pause(self) -> None:
        outrun = self.player.outrun(self.open_run)
        self.pause_at_once()
        if outrun and self.open_run.can_go_on and not self.open_run.run.learner.settled:
            self.open_run.step()  # so that there is an equation to read

    def pause_at_once(self) -> None:
        self.player.start(Mode.PAUSED)
        if self.seek:
            self.seek.mode = Mode.PAUSED

    def toggle(self) -> None:
        self.notices.remark = None
        if (self.seek.mode if self.seek else self.player.mode) is Mode.PAUSED:
            self.play()
        else:
            self.pause()

    def step(self, action: Any = None) -> None:
        self.finish_seek()
        self.player.start(Mode.PAUSED)
        self.open_run.practice = self.notices.remark = None
        if action is not None:
            self.branch()
            for open_run in self.open_run.racers:
                if not open_run.timeline.reaches(open_run.run.steps + 1):
                    open_run.branch()
        if action is None and not self.open_run.can_go_on:
            self._seek(self.open_run.run.steps + 1, None, Mode.PAUSED)
        else:
            self.open_run.step(action)

    def episode(self) -> None:
        """Play to the end of this episode; asked again, jump there."""
        self.finish_seek()
        self.player.start(Mode.FINISHING if self.player.mode is Mode.EPISODE else Mode.EPISODE)

    def seek_change(self) -> None:
        self.finish_seek()
        self.player.start(Mode.SEEKING)

    def place(self, state: Any) -> None:
        self.player.start(Mode.PAUSED)
        self.branch()
        self.open_run.place(state)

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
        return partial(
            storage.write, path, saved_experiment(self.open_run, self.pins_of(self.open_run))
        )

    def say(self, text: str, seconds: float) -> None:
        self.notices.say(text, seconds)

    def dismiss(self) -> None:
        self.notices.card = None

    def fail(self, message: str, pause: bool) -> None:
        self.notices.complain(message)
        if pause:
            self.seek = None
            self.player.start(Mode.PAUSED)

    def work(self, until: float) -> float:
        """Do what is due, as far as there is time. Returns the seconds until more is."""
        freeze_what_was_loaded()
        self.notices.expire()
        if self._compiling and self._compiling.done():
            compiled, self._compiling = self._compiling, None
            compiled.result()
        if not self.recent_runs:
            return 1
        self.saver.update()
        if self.seek:
            self._continue_seek(self.seek)
            return 0
        self.autosaver.update(self.open_run, self._off_stage)
        learning = self.player.mode is not Mode.PAUSED and not self.open_run.practice
        if learning and not self.open_run.can_go_on:
            self._seek(self.open_run.run.steps + 1, None, self.player.mode)
            return 0
        if self.player.mode is not Mode.PAUSED:
            self._trimmer.update()
        if (
            self.notices.card
            and self.notices.card.while_rewound
            and not self.open_run.timeline.future
        ):
            self.dismiss()
        seeking = self.player.mode is Mode.SEEKING
        wait = self.player.play(self.open_run, until)
        self.open_run.observe(resting=self.player.mode in (Mode.PAUSED, Mode.PILOTED))
        if seeking and self.player.mode is Mode.PAUSED:
            self._report_seek()
        return min(wait, 0.01) if self.open_run.expecting or self.saver.busy else wait

    def _report_seek(self) -> None:
        sought = self.player.sought
        if sought == LONGEST_SEEK:
            self.notices.say(f"No value changed in {sought:,} steps: it has settled.")
        elif sought > 1:
            self.notices.say(f"Skipped {plural(sought - 1, 'step')} that changed nothing.", 3)

    def status(self) -> object:
        """Differs from its last value whenever a new snapshot would."""
        open_run = self.recent_runs and self.open_run.status()
        notices = self.notices.card, self.notices.remark, self.seek
        return open_run, self.commands_done, self.player.mode, notices, self._compiling

    def snapshot(self) -> Snapshot:
        open_run, player, remark = (
            self.open_run if self.recent_runs else None,
            self.player,
            self.notices.remark,
        )
        outrun = open_run is not None and player.outrun(open_run)
        return Snapshot(
            open_run.view(self.pins_of(open_run)) if open_run else None,
            (self.seek.mode if self.seek else player.mode) is not Mode.PAUSED,
            outrun,
            player.rate(open_run) if open_run else 1,
            player.speed is None,
            player.meter.rate,
            self.busy or ("Compiling the fast loop…" if self._compiling and outrun else ""),
            self.notices.card,
            remark.text if remark else "",
            self.commands_done,
            open_run.pilot if open_run and player.mode is Mode.PILOTED else None,
            self.put_aside is not None,
        )

    def _progress(self) -> float:
        return self.seek.progress if self.seek else 1

    def close(self) -> None:
        if self.recent_runs:
            self.stop_seek()
            self.autosaver.save_all(self.open_run, self._off_stage)
            self.autosaver.make_latest(self.open_run)
        self.saver.close()
        self.workers.close()
