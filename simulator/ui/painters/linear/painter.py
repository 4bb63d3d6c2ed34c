"""The linear system: its closed loop as a phase portrait, and its Q beside the Riccati one."""

import math

import numpy as np
from pygame import FRect

from agents.rule import Array
from simulator.common.words import brief, fixed
from simulator.session.commands import playing
from simulator.ui.context import Context
from simulator.ui.painters.base import Painter
from simulator.ui.painters.linear.facts import Facts, draw_facts, draw_gains
from simulator.ui.painters.linear.quadratic import draw_both_q
from simulator.ui.toolkit.canvas import Point, inset
from simulator.ui.toolkit.plot import TICK
from simulator.ui.toolkit.screen import HitArea
from simulator.ui.toolkit.theme import SMALL, Colour, mix
from simulator.worlds.base import CUT_OFF
from simulator.worlds.linear.memory import with_usual_past
from simulator.worlds.linear.system import State, closed_loop

PORTRAIT, BOTH_Q = "Phase portrait", "Learned and Riccati Q"
FACTS_WIDTH = 268
REACH = 1.5  # of the portrait, unless the state has gone further
STARTS, PATH_STEPS, LONGEST_TRAIL = 8, 24, 60


def _paths(loop: Array, starts: Array, limit: float) -> list[Array]:
    """Where each start goes, up to its first state out of sight."""
    states = [starts]
    for _ in range(PATH_STEPS):
        states.append(np.clip(states[-1] @ loop.T, -1e9, 1e9))
    paths = []
    for path in np.stack(states, axis=1)[..., :2]:
        beyond = np.flatnonzero(np.abs(path[1:]).max(axis=1) > limit)
        if len(beyond):
            path = path[: beyond[0] + 2]
            path[-1] = path[-2] + (path[-1] - path[-2]) * min(3 * limit / abs(path[-1]).max(), 1)
        paths.append(path)
    return paths


class LinearPainter(Painter):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._trail: list[State] = []
        self._rect, self._unit = FRect(), 1.0

    def views(self) -> dict[str, str]:
        if not Facts.of(self.context):
            return {PORTRAIT: "The path of the state in this episode."}
        return {
            PORTRAIT: "Where the greedy policy takes each state, and where the best one does.",
            BOTH_Q: "The learned quadratic beside the exact one from the Riccati equation.",
        }

    @property
    def hint(self) -> str:  # type: ignore[override]
        if self.view == BOTH_Q:
            full = " with its memory full" if self.context.run.world.physics.memory else ""
            return f"Slices through the present state. The line is the greedy action{full}."
        curve = " or click the curve of Q" if self.context.run.estimate else ""
        return f"Drag the state anywhere. To act, press an arrow{curve}."

    @property
    def redraw_seconds(self) -> float:
        return 0 if self.view == PORTRAIT else 0.1

    def fits_in_half(self, view: str) -> bool:
        return view == PORTRAIT

    def caption(self) -> str:
        return facts.warning if (facts := Facts.of(self.context)) else ""

    def draw(self, rect: FRect) -> None:
        context, facts = self.context, Facts.of(self.context)
        self._follow()
        self.scale = None
        if facts and self.view == BOTH_Q:
            context.canvas.fill(rect, context.theme.panel)
            self.scale, self.scale_label = draw_both_q(context, rect, facts, self._trail[-1]), "Q"
            return
        wide = rect.width > 2 * FACTS_WIDTH
        self._rect = inset(rect, 0, 0, FACTS_WIDTH + 18, 0) if wide else inset(rect, 0, 0, 0, 84)
        self._rect = self._rect if facts else rect
        zoom = 2 ** math.ceil(math.log2(max(float(np.abs(self._trail).max()) / REACH, 1)))
        self._unit = min(self._rect.size) / (2 * REACH * zoom)

        def draw_learned() -> None:
            context.canvas.fill(rect, context.theme.panel)
            self._draw_flow(facts, zoom)
            if facts and wide:
                draw_facts(context, inset(rect, rect.width - FACTS_WIDTH, 0, 4, 0), facts)
            elif facts:
                draw_gains(context, inset(rect, 4, rect.height - 80, 4, 0), facts)

        key = context.run.policy, context.run.world, context.hiding, zoom
        self.still("learned", key, rect, draw_learned)
        with context.canvas.clipped(self._rect):
            self._draw_state()
            self._draw_key(self._rect, facts)
        context.canvas.round_off(self._rect, context.theme.panel)
        context.ui.add(HitArea("scene", self._rect, release=self._drop, readout=self._readout))

    def _follow(self) -> None:
        """Keep the states of the episode on the stage, as far as it has been watched."""
        run, shown, trail = self.context.run, self.context.shown, self._trail
        self.on_change("trail", run.setup, trail.clear)
        before, after, now = (scene[:2] for scene in (*shown.scenes, run.scene))
        if shown.step and not shown.step.ending and not shown.demonstration and after != now:
            before = after = now  # it was shoved since
        if trail[-2:] != [before, after]:
            # It goes on from `before`, which is not the trail's last state after going back.
            earlier = trail[: trail.index(before)] if before in trail and before != after else []
            self._trail = [*earlier[-LONGEST_TRAIL:], before, after]

    def _points(self, states: Array) -> Array:
        return np.asarray(self._rect.center + np.asarray(states) * (self._unit, -self._unit))

    def _state_at(self, point: Point) -> State:
        x, y = np.clip(point, self._rect.topleft, self._rect.bottomright).tolist()
        (left, top), unit = self._rect.center, self._unit
        return round((x - left) / unit, 2), round((top - y) / unit, 2)

    def _draw_flow(self, facts: Facts | None, zoom: int) -> None:
        """Where the learned gain and the best one take a ring of states."""
        canvas, theme, rect = self.context.canvas, self.context.theme, self._rect
        limit = max(rect.size) / self._unit
        angles = np.arange(STARTS) * math.tau / STARTS
        starts = zoom * 1.3 * np.column_stack([np.cos(angles), np.sin(angles)])
        with canvas.clipped(rect):
            canvas.fill(rect, theme.background)
            self._draw_axes(rect, zoom)
            if not facts:
                return
            if facts.exact:
                best = closed_loop(facts.world.physics, facts.exact.gain)
                for path in _paths(best, starts, limit):
                    canvas.lines(self._points(path), mix(theme.background, theme.reward, 0.3), 3.5)
            for path in _paths(facts.loop, starts @ with_usual_past(facts.world.physics).T, limit):
                self._draw_path(self._points(path), mix(theme.background, theme.accent, 0.85))

    def _draw_axes(self, rect: FRect, zoom: int) -> None:
        canvas, theme, (x, y) = self.context.canvas, self.context.theme, rect.center
        canvas.circle(rect.center, self._unit, theme.line, 1)  # where episodes start
        canvas.rule((rect.left, y), (rect.right, y), theme.line)
        canvas.rule((x, rect.top), (x, rect.bottom), theme.line)
        canvas.text("s₁", (rect.right - 8, y - 12), SMALL, theme.dim, "right")
        canvas.text("s₂", (x + 8, rect.top + 12), SMALL, theme.dim)
        for tick in (-zoom, zoom):
            along = tick * self._unit
            canvas.text(brief(tick), (x + along + 4, y + 10), TICK, theme.dim)
            canvas.text(brief(tick), (x + 5, y - along + 10), TICK, theme.dim)

    def _draw_path(self, points: Array, colour: Colour) -> None:
        canvas = self.context.canvas
        canvas.lines(points, colour, 1)
        canvas.scatter([canvas.dot(1.8, colour)] * len(points), points)
        if (length := math.dist(points[0], points[1])) > 1:
            heading = (points[1] - points[0]) / length
            canvas.pointer(tuple(points[0]), tuple(heading), 5, colour)

    def _draw_state(self) -> None:
        context, canvas, theme = self.context, self.context.canvas, self.context.theme
        points, step = self._points(np.array(self._trail)), context.shown.step
        before, after = points[-2].copy(), points[-1].copy()
        points[-1] = before + (after - before) * context.shown.blend
        canvas.lines(points, theme.text, 2)
        canvas.scatter([canvas.dot(3, theme.text)] * len(points), points)
        if step and self._trail[-2] != self._trail[-1]:
            # The arrow is Ba: from where A alone would have taken it.
            drift = self._points(np.array(context.run.world.physics.a) @ self._trail[-2])
            canvas.arrow(tuple(drift), tuple(after), theme.error, 2)
            canvas.circle(tuple(before), 8, theme.old, 2)
            canvas.circle(tuple(after), 11, theme.next, 2)
        held = context.ui.held == "scene"
        canvas.circle(context.ui.pointer if held else tuple(points[-1]), 6, theme.text)

    def _draw_key(self, rect: FRect, facts: Facts | None) -> None:
        canvas, theme, step = self.context.canvas, self.context.theme, self.context.shown.step
        key = [("learned gain", theme.accent)] if facts else []
        key += [("Riccati gain", theme.reward)] if facts and facts.exact else []
        key += [("this episode", theme.text), ("push Ba", theme.error)]
        backing = FRect(rect.left + 4, rect.top + 4, 106, 17 * len(key) + 7)
        if backing.height > rect.height / 3.5:  # it would hide too much
            key = []
        else:
            canvas.box(backing, theme.background, 6, opacity=0.85)
        for row, (name, colour) in enumerate(key):
            y = rect.top + 16 + 17 * row
            canvas.box(FRect(rect.left + 10, y - 1.5, 12, 3), colour, 1)
            canvas.text(name, (rect.left + 28, y), SMALL, theme.dim)
        state = ", ".join(fixed(each, 2) for each in self._trail[-1])
        canvas.text(f"s = ({state})", (rect.left + 10, rect.bottom - 14), TICK)
        if step and step.detail == CUT_OFF:
            at = rect.right - 10, rect.bottom - 14
            canvas.text("Ran away", at, SMALL, theme.error, "right")

    def _readout(self, point: Point) -> str:
        if not (facts := Facts.of(self.context)):
            return ""
        state = self._state_at(point)
        where = ", ".join(fixed(each, 2) for each in state)

        def action(gain: Array) -> str:
            return fixed(-float(gain @ state), 2)

        best = f"; the best is {action(facts.exact.gain)}" if facts.exact else ""
        full = ", with its memory full," if facts.world.physics.memory else ""
        return f"At ({where}){full} it would choose {action(facts.gain)}{best}."

    def _drop(self, point: Point) -> None:
        context, state = self.context, self._state_at(point)
        if rollout := context.playback.rollout:
            rollout.shove((state[0] - rollout.state[0], state[1] - rollout.state[1]))
            return
        context.aimed(playing.place, state)()
        if context.snapshot.playing:
            context.command(playing.play)()
