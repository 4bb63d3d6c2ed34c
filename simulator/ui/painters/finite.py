"""What the painters of finite worlds share: readings, hover text and dragging the agent."""

import math
import time
from abc import abstractmethod

from pygame import FRect

from simulator.live.driver import Driver
from simulator.ui.canvas import Point, between, eased
from simulator.ui.context import Context
from simulator.ui.heat import SteadyRange
from simulator.ui.painters.base import Painter
from simulator.ui.painters.readings import VIEWS, Reading
from simulator.ui.screen import Spot
from simulator.ui.theme import Colour
from simulator.words import fixed, plural
from simulator.worlds.finite import FiniteWorld

# While learning outruns the eye, numbers are redrawn only this often, which keeps them legible.
REFRESH_SECONDS = 0.1
RESTART_SECONDS = 0.5


class FinitePainter(Painter):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._range = SteadyRange()

    @property
    def world(self) -> FiniteWorld:
        world = self.context.run.world
        assert isinstance(world, FiniteWorld)
        return world

    def views(self) -> dict[str, str]:
        return {name: view.about for name, view in VIEWS.items()}

    @abstractmethod
    def centre(self, state: int) -> Point:
        """Where the agent stands in a state."""

    @abstractmethod
    def state_at(self, point: Point) -> int | None: ...

    def reading(self) -> tuple[Reading, object]:
        """The current view's numbers, and a key that changes when they do."""
        run, outrun = self.context.run, self.context.snapshot.outrun
        key = self.view, run.world, time.monotonic() // REFRESH_SECONDS if outrun else run
        return self.cached("reading", key, self._read), key

    def _read(self) -> Reading:
        reading = VIEWS[self.view].read(self.context.run, self.world)
        self.scale = self._range.around(reading.extremes, (self.context.run.setup, reading.symbol))
        self.scale_label = reading.symbol
        return reading

    def highlights(self) -> list[tuple[int, int, Colour]]:
        """The state–action pairs in the equation, each in its term's colour."""
        step, theme = self.context.shown.step, self.context.theme
        if step is None:
            return []
        following = [(step.next_state, action, theme.next) for action in step.next_actions]
        return [*following, (step.state, step.action, theme.old)]

    def agent_pose(self) -> tuple[Point, float]:
        """Where to draw the agent, and how solidly."""
        context, shown = self.context, self.context.shown
        if context.ui.held == "agent on stage":
            return context.ui.pointer, 0.85
        if shown.step and shown.step.ending and not shown.demonstration:
            # The episode is over: fade out, and in again where the next one starts.
            faded = (shown.age - shown.seconds) / RESTART_SECONDS - 0.5
            if faded > 0.5:
                return self.centre(shown.state), min(2 * faded - 1, 1)
            if faded > 0:
                return self.centre(shown.scenes[1]), 1 - 2 * faded
        (x0, y0), (x1, y1), share = *map(self.centre, shown.scenes), eased(shown.blend)
        return (between(x0, x1, share), between(y0, y1, share)), 1

    def bump(self) -> float:
        """From 0 up to 1 and back, during a move that goes nowhere."""
        step = self.context.shown.step
        blocked = step and step.state == step.next_state and not self.world.terminal[step.state]
        return math.sin(math.pi * self.context.shown.blend) if blocked else 0

    def make_draggable(self, rect: FRect) -> None:
        context = self.context

        def drop(point: Point) -> None:
            if (state := self.state_at(point)) is not None:
                context.command(Driver.place, state)()

        pause = context.command(Driver.pause)
        tip = "Drag the agent to any state, and step from there."
        spot = Spot("agent on stage", rect, tip, press=lambda _: pause(), release=drop)
        spot.drag = lambda _: None  # so that every motion redraws it
        context.ui.add(spot)

    def readout(self, point: Point) -> str:
        state, world, estimate = self.state_at(point), self.world, self.context.run.estimate
        if state is None or self.scale is None:
            return ""
        q, visits = estimate.q_at(state), estimate.visits([state])
        lines = [world.place_name(state).capitalize() + " · terminal" * bool(world.terminal[state])]
        for index, action in enumerate(world.actions):
            line = f"Q({action.name}) = {fixed(q[index], self.scale.decimals + 2)}"
            if visits is not None:
                tries = int(visits[0, index])
                line += f" · tried {plural(tries, 'time')}" if tries else " · never tried"
            lines.append(line)
        return "\n".join(lines)
