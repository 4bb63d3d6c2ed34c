"""What every panel is handed: the newest snapshot, the widgets, and a way to give commands."""

from collections.abc import Callable
from typing import Any, Concatenate, ParamSpec, TypeVar

from simulator.live.driver import Driver
from simulator.live.session import Session
from simulator.live.snapshot import RunView
from simulator.settings import Values
from simulator.ui.canvas import Canvas
from simulator.ui.playback import Playback, Shown
from simulator.ui.theme import Theme
from simulator.ui.widgets import Widgets

Arguments = ParamSpec("Arguments")
Kept = TypeVar("Kept")


class Context:
    run: RunView
    shown: Shown

    def __init__(self, session: Session, ui: Widgets) -> None:
        self.session, self.ui = session, ui
        self.snapshot = session.snapshot
        self._playback = Playback()
        self._unconfirmed: dict[str, Any] = {}  # settings on their way to the learner
        self._kept: dict[tuple[str, object], Any] = {}

    @property
    def canvas(self) -> Canvas:
        return self.ui.canvas

    @property
    def theme(self) -> Theme:
        return self.ui.canvas.theme

    @property
    def settings(self) -> Values:
        return {**self.run.settings, **self._unconfirmed}

    def refresh(self) -> None:
        """Take up the newest snapshot."""
        if self.session.caught_up and not self.ui.held:
            self._unconfirmed = {}
        before, self.snapshot = self.snapshot, self.session.snapshot
        self.ui.stale |= before.commands_done != self.snapshot.commands_done
        self.ui.stale |= before.notice is not self.snapshot.notice
        if self.snapshot.run:
            self.run = self.snapshot.run
            self.shown = self._playback.shown(self.run, self.snapshot.outrun)

    def command(
        self,
        method: Callable[Concatenate[Driver, Arguments], object],
        *arguments: Arguments.args,
        **named: Arguments.kwargs,
    ) -> Callable[[], None]:
        """Something for a button to call."""
        return lambda: self.session.send(lambda driver: method(driver, *arguments, **named))

    def preview(self, settings: Values) -> None:
        self._unconfirmed |= settings

    def change(self, settings: Values, continuing: bool = False) -> None:
        self.preview(settings)
        self.command(Driver.change, settings, continuing)()

    def kept(self, make: Callable[[], Kept], name: str = "") -> Kept:
        """A view's own state: made once for each kind of world, and then remembered."""
        key = self.run.world.kind, name or make
        if key not in self._kept:
            self._kept[key] = make()
        kept: Kept = self._kept[key]
        return kept
