"""What the stage asks of a world's painter."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import Any, TypeVar

from pygame import FRect, Surface

from simulator.ui.context import Context
from simulator.ui.toolkit.heat import Scale, colour_bar
from simulator.ui.toolkit.screen import HitArea
from simulator.ui.toolkit.theme import Theme

STRIP = 42
Made = TypeVar("Made")


class Painter(ABC):
    hint: str  # what can be done by hand, shown while paused

    def __init__(self, context: Context) -> None:
        self.context = context
        self.view = ""
        self.scale: Scale | None = None  # of the last drawing, for the colour bar
        self.scale_label = ""
        self.scale_theme: Theme | None = None  # if its colours are not the window's
        self._own_scale: Scale | None = None
        self._race_scale: Scale | None = None
        self.header_left = 0.0
        self.area = FRect()
        self._made: dict[str, tuple[Hashable, Any]] = {}
        self._subjects: dict[str, Hashable] = {}

    @abstractmethod
    def views(self) -> dict[str, str]:
        """The name of each view that this run has something for, and a sentence about it."""

    @property
    def redraw_seconds(self) -> float:
        """How seldom the current view may be redrawn. Anything that moves needs every frame."""
        return 0

    @property
    def is_wide(self) -> bool:
        """Whether two of it are better seen one over the other than side by side."""
        layout = self.context.run.world.layout
        return bool(layout and layout.shape[1] > 1.8 * layout.shape[0])

    @property
    def film_view(self) -> str:
        """The view that a GIF shows."""
        return next(iter(self.views()))

    @abstractmethod
    def draw(self, rect: FRect) -> None:
        """Cover the whole of `rect`."""

    def fits_in_half(self, view: str) -> bool:
        """Whether a view can share the stage with another run's."""
        return True

    def caption(self) -> str:
        """Something that needs saying under the current view."""
        return ""

    def shared(self, scale: Scale) -> Scale:
        """The scale to colour by: this one, or in a race one that also covers the other racer's."""
        self._own_scale = scale
        return _covering([scale, self._race_scale or scale])

    def draw_colour_bar(self, rect: FRect) -> None:
        if self.scale:
            colour_bar(self.context.canvas, rect, self.scale, self.scale_label, self.scale_theme)

    def strip(self, rect: FRect) -> FRect:
        """Clears the top of the stage for a row of controls."""
        strip = FRect(rect.topleft, (rect.width, STRIP))
        self.context.canvas.fill(strip, self.context.theme.panel)
        return strip

    def still(self, name: str, key: Hashable, rect: FRect, draw: Callable[[], object]) -> None:
        """For drawing that covers `rect` and seldom changes: it is copied, with its hit areas."""
        canvas, ui = self.context.canvas, self.context.ui
        area = canvas.pixels(rect).clip(canvas.surface.get_clip())
        like = partial(Surface, area.size, 0, canvas.surface)
        picture = self.cached(f"{name} picture", area.size, like)

        def draw_and_copy() -> list[HitArea]:
            first = len(ui.hit_areas)
            draw()
            picture.blit(canvas.surface, (0, 0), area)
            return ui.hit_areas[first:]

        key = key, tuple(area)
        drawn_before = self._holds(name, key)
        hit_areas = self.cached(name, key, draw_and_copy)
        if drawn_before:
            canvas.surface.blit(picture, area)
            for hit_area in hit_areas:
                ui.add(hit_area)

    def on_change(self, name: str, subject: Hashable, act: Callable[[], object]) -> None:
        if self._subjects.get(name) != subject:
            self._subjects[name] = subject
            act()

    def cached(self, name: str, key: Hashable, make: Callable[[], Made]) -> Made:
        """Made again only when `key`, the scale or the theme changes."""
        if not self._holds(name, key):
            self._made[name] = self._as_drawn(key), make()
        made: Made = self._made[name][1]
        return made

    def _holds(self, name: str, key: Hashable) -> bool:
        return name in self._made and self._made[name][0] == self._as_drawn(key)

    def _as_drawn(self, key: Hashable) -> Hashable:
        return key, self.context.canvas.scale, self.context.canvas.theme, self._race_scale


def _covering(scales: Sequence[Scale]) -> Scale:
    lows, highs = zip(*scales, strict=True)
    return type(scales[0])(min(lows), max(highs))


def share_scale(racers: Sequence[Painter]) -> bool:
    """Gives those that have just drawn one colour scale. Returns whether they must draw again."""
    scales = [each._own_scale for each in racers if each.scale and each._own_scale]
    scale = _covering(scales) if len(scales) > 1 else None
    changed = any(each._race_scale != scale for each in racers)
    for each in racers:
        each._race_scale = scale
    return changed
