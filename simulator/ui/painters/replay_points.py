"""The replay buffer as points. Picking one puts its target and loss in the equation panel."""

import time
from collections.abc import Callable
from functools import partial

import numpy as np
from pygame import FRect, Surface

from agents.rule import Array
from simulator.common.words import plural
from simulator.learners.inside import Inside
from simulator.ui.context import Picked
from simulator.ui.painters.base import Painter
from simulator.ui.toolkit.canvas import Point
from simulator.ui.toolkit.heat import Scale
from simulator.ui.toolkit.screen import HitArea, on_arrows
from simulator.ui.toolkit.theme import SMALL, mix
from simulator.ui.toolkit.widgets import choices_of

REPLAY = "Replay"
REPLAY_VIEW = {REPLAY: "The steps that the agent remembers, and the batch that it last trained on."}
COLOURINGS = {
    "age": "How many steps ago it was stored.",
    "TD error": "How wrong the network now is about it: its target minus its Q.",
}
REFRESH_SECONDS = 0.3  # it holds still this long, so that a point can be aimed at
SHADES = 24
REACH = 14  # how near a click must be
Placer = Callable[[Inside], Array]  # where each transition lies on the screen


class ReplayPoints:
    def __init__(self, painter: Painter) -> None:
        self._painter, self._context = painter, painter.context
        self.colouring = "age"
        self._picked: tuple[Inside, int] | None = None

    def caption(self) -> str:
        inside = self._context.run.inside
        if inside is None or not (held := inside.stored):
            return "Nothing is stored yet."
        sample = "A sample of " * (len(inside.serials) < held)
        ringed = "Ringed: those it last trained on. Click one for its equation."
        return f"{sample}{plural(held, 'stored step')}. {ringed}"

    def draw_strip(self, rect: FRect) -> None:
        ui, at = self._context.ui, (rect.left + 4, rect.top + 16)
        width = ui.canvas.text("Colour by", at, SMALL, ui.canvas.theme.dim)
        ui.tabs(choices_of(self, "colouring", COLOURINGS), (rect.left + width + 14, rect.top), 12)

    def draw(self, rect: FRect, place: Placer, placing: object) -> None:
        """`placing` differs whenever `place` would answer differently."""
        context, painter, run = self._context, self._painter, self._context.run
        moment = time.monotonic() // REFRESH_SECONDS if context.snapshot.playing else run.inside
        key = run.setup, moment, self.colouring, tuple(rect), placing
        make = partial(self._picture, rect, place)
        inside, picture, painter.scale = painter.cached("replay", key, make)
        painter.scale_label = self.colouring
        context.canvas.paste(picture, rect.topleft)
        browse = on_arrows(lambda right, down: self._browse(inside, right + 50 * down))
        pick = partial(self._pick, inside, place)
        context.ui.control(HitArea("replay", rect, press=pick, key=browse), 4)
        if context.picked and self._picked:
            picked_from, index = self._picked
            context.canvas.circle(tuple(place(picked_from)[index]), 9, context.theme.old, 3)

    def _picture(self, rect: FRect, place: Placer) -> tuple[Inside, Surface, Scale]:
        context, theme, inside = self._context, self._context.theme, self._context.run.inside
        assert inside is not None
        canvas = context.canvas.blank(rect.size, clear=True)
        values = inside.ages if self.colouring == "age" else inside.td_errors
        usual = np.percentile(values, [2, 98]) if len(values) else values
        scale = context.steady_range("replay", np.append(usual, 0), self.colouring)
        shades = scale.colours(np.linspace(*scale, SHADES), theme).tolist()
        dots = [canvas.dot(2.3, mix(tuple(shade), theme.text, 0.16)) for shade in shades]
        shaded = np.interp(values, scale, (0, SHADES - 1)).round().astype(int)
        points, lit = place(inside) - rect.topleft, inside.in_batch
        canvas.scatter([dots[each] for each in shaded[~lit].tolist()], points[~lit])
        canvas.scatter([canvas.dot(4, theme.reward)] * int(lit.sum()), points[lit])
        canvas.scatter([dots[each] for each in shaded[lit].tolist()], points[lit])
        return inside, canvas.surface, scale

    def _pick(self, inside: Inside, place: Placer, point: Point) -> None:
        distances = np.hypot(*(place(inside) - point).T)
        self._context.picked = None
        if len(distances) and distances.min() < REACH:
            self._choose(inside, int(distances.argmin()))

    def _browse(self, inside: Inside, by: int) -> None:
        if count := len(inside.serials):
            self._choose(inside, ((self._picked[1] if self._picked else 0) + by) % count)

    def _choose(self, inside: Inside, index: int) -> None:
        self._picked, self._context.picked = (inside, index), Picked(*inside.explain(index))
