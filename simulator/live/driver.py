"""The commands that the window can give. They all run on the learner's thread."""

import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from simulator.learners.schedules import FALLING, SCHEDULED
from simulator.live.advice import advice_on_change
from simulator.live.jobs import Worker
from simulator.live.lane import Lane
from simulator.live.player import LONGEST_SEEK, Mode, Player
from simulator.live.snapshot import Notice, Offer, Snapshot
from simulator.run import Run
from simulator.settings import Effect, Values
from simulator.setup import set_up
from simulator.words import plural


class Driver:
    def __init__(self, speed: float | None, show: Callable[[], None]) -> None:
        self.player = Player(speed)
        self.notice: Notice | None = None
        self.remark: Notice | None = None
        self.commands_done = 0
        self._show = show  # publishes a snapshot, for commands that take a while
        self._lane: Lane | None = None
        self._shelf: dict[tuple[str, str], Lane] = {}  # runs switched away from, oldest first
        self._loading = ""
        self._compiler = Worker("compiler")
        self._compiling: Future[None] | None = None
        self._told = {False: 0.0, True: 0.0}  # when the notice and the remark were given

    @property
    def lane(self) -> Lane:
        assert self._lane is not None
        return self._lane

    def open(self, world: str, agent: str | None, seed: int, settings: Values) -> None:
        """Begin a new run. If it cannot be set up, the present one goes on."""
        self._loading = set_up(world, agent, seed, settings).agent.loading()
        try:
            if self._loading:
                self._show()
            self._take(Lane(Run(world, agent, seed, **settings)))
        finally:
            self._loading = ""

    def switch_world(self, kind: str) -> None:
        """Go back to that world's latest run, or begin its first."""
        kept = [lane for lane in self._shelf.values() if lane.run.world.kind == kind]
        if kept:
            self._take(kept[-1])
        else:
            self.open(kind, None, self._lane.run.setup.seed if self._lane else 0, {})

    def switch_agent(self, agent: str) -> None:
        """The same world, as it is set now, under another agent."""
        setup, chosen = self.lane.run.setup, self.lane.chosen
        of_world = {name: chosen[name] for name in chosen.keys() & setup.world.settings.keys()}
        kept = self._shelf.get((setup.world_name, agent))
        if kept and all(kept.run.settings[name] == value for name, value in of_world.items()):
            self._take(kept)
        else:
            self.open(setup.world_name, agent, setup.seed, of_world)

    def reset(self, seed: int | None = None, changed: Values | None = None) -> None:
        """Start again with the settings as they are now, keeping the old curve and a way back."""
        old = self.lane
        setup = old.run.setup
        seed = setup.seed if seed is None else seed
        self.open(setup.world_name, setup.agent.name, seed, {**old.chosen, **(changed or {})})
        self.lane.ghosts = (old.ghost("last run"),) if old.run.episodes else old.ghosts
        if old.run.steps:
            back = Offer("Undo", lambda driver: driver._take(old), "Go back to the trained agent.")
            self.tell(Notice("Started again, knowing nothing.", (back,), seconds=8))

    def _take(self, lane: Lane) -> None:
        key = lane.run.setup.world_name, lane.run.setup.agent.name
        self._shelf.pop(key, None)
        self._lane = self._shelf[key] = lane
        caveat = lane.run.setup.tuning.caveat
        self.notice = Notice(caveat) if caveat else None
        if self.player.mode is not Mode.PAUSED:
            self.player.start(Mode.PLAYING)
        if speed_up := lane.run.speed_up():
            self._compiling = self._compiler.submit(speed_up)

    def play(self) -> None:
        self.player.start(Mode.PLAYING)
        if self.notice and self.notice.is_error:
            self.notice = None

    def pause(self) -> None:
        outrun = self.player.outrun(self.lane)
        self.player.start(Mode.PAUSED)
        if outrun:
            self.lane.step()  # so that there is an equation to read

    def toggle(self) -> None:
        (self.play if self.player.mode is Mode.PAUSED else self.pause)()

    def step(self, action: int | None = None) -> None:
        self.player.start(Mode.PAUSED)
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

    def change(self, settings: Values, continuing: bool = False) -> None:
        lane = self.lane
        if lane.effect_of(settings) is Effect.RESTART:
            if any(lane.run.settings[name] != value for name, value in settings.items()):
                self.reset(changed=settings)
            return
        marks = lane.run.marks
        lane.change(settings, continuing)
        for name in settings.keys() & set(SCHEDULED):
            lane.chosen.pop(f"{name}_schedule", None)
        if lane.run.marks is not marks:
            paused, outrun = self.player.mode is Mode.PAUSED, self.player.outrun(lane)
            advice = advice_on_change(lane.run, settings, paused, outrun)
            if advice:
                self.tell(advice)

    def set_decay(self, name: str, falling: bool) -> None:
        """Hold ε or α where it stands, or let it fall from there."""
        run = self.lane.run
        if not falling:
            self.change({name: run.settings[name], f"{name}_schedule": "constant"})
            return
        usual = run.setup.declared[f"{name}_schedule"].default
        self.change({f"{name}_schedule": usual if usual in FALLING else FALLING[0]})
        self.lane.chosen.pop(name, None)

    def relearn(self) -> None:
        lane = self.lane
        lane.run.explore_again()
        for name in ("epsilon", "epsilon_schedule"):
            lane.chosen.pop(name, None)
        lane.pace.hurry()
        self.notice = None
        self.play()

    def tell(self, notice: Notice) -> None:
        if notice.is_passing:
            self.remark = notice
        else:
            self.notice = notice
        self._told[notice.is_passing] = time.monotonic()

    def dismiss(self) -> None:
        self.notice = None

    def fail(self, message: str, pause: bool) -> None:
        self.notice = Notice(message[0].upper() + message[1:].rstrip(".") + ".", is_error=True)
        if pause:
            self.player.start(Mode.PAUSED)

    def work(self) -> float:
        """Do what is due. Returns the seconds until more is."""
        self.notice, self.remark = self._unexpired(self.notice), self._unexpired(self.remark)
        if self._compiling and self._compiling.done():
            compiled, self._compiling = self._compiling, None
            compiled.result()
        if self._lane is None:
            return 1
        seeking = self.player.mode is Mode.SEEKING
        wait = self.player.play(self._lane)
        if seeking and self.player.mode is Mode.PAUSED:
            self._report_seek()
        return wait

    def _report_seek(self) -> None:
        sought = self.player.sought
        if sought == LONGEST_SEEK:
            self.tell(Notice(f"No value changed in {sought:,} steps: it has settled.", seconds=6))
        elif sought > 1:
            skipped = plural(sought - 1, "step")
            self.tell(Notice(f"Skipped {skipped} that changed nothing.", seconds=3))

    def _unexpired(self, notice: Notice | None) -> Notice | None:
        if (
            notice
            and notice.seconds
            and time.monotonic() - self._told[notice.is_passing] > notice.seconds
        ):
            return None
        return notice

    def status(self) -> object:
        """Differs from its last value whenever a new snapshot would."""
        steps = self._lane.run.steps if self._lane else 0
        return (
            steps,
            self.commands_done,
            self.player.mode,
            self.notice,
            self.remark,
            self._compiling,
        )

    def snapshot(self) -> Snapshot:
        lane, player = self._lane, self.player
        outrun = lane is not None and player.outrun(lane)
        return Snapshot(
            lane.view() if lane else None,
            player.mode is not Mode.PAUSED,
            outrun,
            player.rate(lane) if lane else 1,
            player.speed is None,
            player.meter.rate,
            self._loading or ("Compiling the fast loop…" if self._compiling and outrun else ""),
            self.notice,
            self.remark.text if self.remark else "",
            self.commands_done,
        )

    def close(self) -> None:
        self._compiler.close()
