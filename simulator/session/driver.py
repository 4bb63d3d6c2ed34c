"""The parts that the learner's thread owns, and the work that it does between commands."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager

from simulator.session.autosaver import Autosaver
from simulator.session.jobs import Workers
from simulator.session.many_runs import ManyRuns
from simulator.session.memory import Trimmer, freeze_what_was_loaded
from simulator.session.notices import Notices
from simulator.session.open_run import OpenRun
from simulator.session.player import Mode, Player
from simulator.session.recent_runs import RecentRuns
from simulator.session.saver import Saver
from simulator.session.seek import Seeker
from simulator.session.snapshot import Snapshot


class Driver:
    def __init__(self, speed: float | None, publish: Callable[[], None]) -> None:
        self.notices, self.workers, self.runs = Notices(), Workers(), RecentRuns()
        self.player = Player(speed, self.notices)
        self.seeker = Seeker(self.player, self.notices)
        self.saver = Saver(self.notices)
        self.autosaver = Autosaver(self.saver, self.runs)
        self.many_runs = ManyRuns()
        self._trimmer = Trimmer(self.workers.trimmer)
        self._publish, self._busy = publish, ""
        self._compiling: Future[None] | None = None

    @property
    def open_run(self) -> OpenRun:
        """The one on the stage."""
        return self.runs.current

    @contextmanager
    def busy_with(self, note: str) -> Iterator[None]:
        """Show a note while a slow command runs."""
        self._busy = note
        try:
            if note:
                self._publish()
            yield
        finally:
            self._busy = ""

    def speed_up(self) -> None:
        """Compile the run's loop in the background, if it has a compiled form."""
        for racer in self.open_run.racers:
            if job := racer.run.speed_up():
                self._compiling = self.workers.compiler.submit(job)

    def fail(self, message: str, pause: bool = True) -> None:
        self.notices.complain(message)
        if pause:
            self.seeker.abandon()
            self.player.start(Mode.PAUSED)

    def work(self, until: float) -> float:
        """Do what is due, as far as there is time. Returns the seconds until more is."""
        freeze_what_was_loaded()
        self.notices.expire()
        if self._compiling and self._compiling.done():
            compiled, self._compiling = self._compiling, None
            compiled.result()  # raises what the compiler did
        if not self.runs:
            return 1
        self.saver.update(on_card=self.many_runs.is_open)
        if self.seeker.active:
            self.seeker.work()
            return 0
        self.autosaver.update()
        self.many_runs.follow(self.open_run)
        open_run, player = self.open_run, self.player
        if player.mode is not Mode.PAUSED:
            if not (open_run.can_go_on or open_run.manual.practice):
                self.seeker.start(open_run, open_run.run.steps + 1, mode=player.mode)
                return 0
            self._trimmer.update()
        if not open_run.timeline.future:
            self.notices.leave_past()
        wait = player.play(open_run, until)
        open_run.observe(resting=player.mode in (Mode.PAUSED, Mode.PILOTED))
        expecting = open_run.expecting or self.saver.busy or self.many_runs.expecting
        return min(wait, 0.01) if expecting else wait

    def status(self) -> object:
        """Differs from its last value whenever a new snapshot would."""
        run = self.open_run.status() if self.runs else None
        notices = self.notices.card, self.notices.remark
        outrun = run and self.player.outrun(self.open_run)
        slow_work = self.seeker.active, self._compiling, self.many_runs.news
        return run, outrun, self.player.mode, notices, slow_work

    def snapshot(self, commands_done: int) -> Snapshot:
        open_run, player = self.open_run if self.runs else None, self.player
        outrun = open_run is not None and player.outrun(open_run)
        return Snapshot(
            run=open_run.view(self.runs.pins_of(open_run)) if open_run else None,
            playing=self.seeker.mode is not Mode.PAUSED,
            outrun=outrun,
            speed=player.rate(open_run) if open_run else 1,
            rising=player.rising,
            achieved=player.meter.rate,
            busy=self._busy
            or self.many_runs.waiting_for
            or ("Getting ready for full speed…" if self._compiling and outrun else ""),
            notice=self.notices.card,
            remark=self.notices.remark.text if self.notices.remark else "",
            commands_done=commands_done,
            pilot=open_run.manual.pilot if open_run and player.mode is Mode.PILOTED else None,
            has_put_aside=self.runs.put_aside is not None,
            story=open_run.pace.story if open_run and player.by_news(open_run) else "",
            many_runs=self.many_runs.view(open_run) if open_run else None,
        )

    def close(self) -> None:
        self.many_runs.close()
        if self.runs:
            self.seeker.stop()
            self.autosaver.save_all()
            self.autosaver.make_latest(self.open_run)
        self.saver.close()
        self.workers.close()
