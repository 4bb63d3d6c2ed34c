"""What the painters of continuous worlds share: heatmaps, the read-out and the ending."""

from abc import abstractmethod

from pygame import FRect

from simulator.ui.painters.base import Painter
from simulator.ui.panels.slice_maps import draw_all_slices
from simulator.ui.theme import INK, NUMBER, SMALL, STRONG, rgb
from simulator.words import fixed
from simulator.worlds.continuous import ContinuousWorld

# Scenes keep their own colours under every theme.
LIGHT, DIM, GOOD, BAD = map(rgb, ("#e8ecf4", "#98a3b8", "#7ee0a3", "#ff8fa3"))
HEATMAP_SECONDS = 0.08


class ContinuousPainter(Painter):
    good_endings: tuple[str, ...]
    ending_words: dict[str, str] = {}

    @property
    def world(self) -> ContinuousWorld:
        world = self.context.run.world
        assert isinstance(world, ContinuousWorld)
        return world

    def views(self) -> dict[str, str]:
        return {
            "Scene": "The world itself.",
            "Heatmaps": "Slices through Q, V and the policy, with the current state marked.",
        }

    @property
    def redraw_seconds(self) -> float:
        return HEATMAP_SECONDS if self.view == "Heatmaps" else 0

    @abstractmethod
    def draw_scene(self, rect: FRect) -> None: ...

    def draw(self, rect: FRect) -> None:
        canvas, theme = self.context.canvas, self.context.theme
        if self.view == "Heatmaps":
            canvas.fill(rect, theme.panel)
            self.scale, self.scale_label = draw_all_slices(self.context, rect), "Q"
            return
        self.scale = None
        self.draw_scene(rect)
        self._draw_numbers(rect)
        self._draw_ending(rect)
        canvas.round_off(rect, theme.panel)

    def _draw_numbers(self, rect: FRect) -> None:
        canvas, shown, axes = self.context.canvas, self.context.shown, self.world.axes
        state = shown.step.next_state if shown.step else shown.state
        left, y, style = rect.left + 16, rect.bottom - 17, NUMBER.sized(13)
        canvas.box(FRect(rect.left, y - 15, rect.width, 32), INK, 0, opacity=0.55)
        for axis, number in zip(axes, state, strict=True):
            left += canvas.text(axis.symbol, (left, y), SMALL, DIM) + 5
            text = ("no", "yes")[int(number)] if axis.is_flag else fixed(number, 2, signed=True)
            canvas.text(text, (left, y), style, LIGHT)
            left += 36 if axis.is_flag else 54
        score = f"{self.world.score_name} {fixed(shown.step.score if shown.step else 0, 1)}"
        canvas.text(score, (rect.right - 22, rect.top + 20), style, LIGHT, "right")

    def _draw_ending(self, rect: FRect) -> None:
        canvas, shown = self.context.canvas, self.context.shown
        if not shown.step or not shown.step.ending or shown.blend < 1:
            return
        ending, style = shown.step.ending, STRONG.sized(20)
        text = self.ending_words.get(ending, ending.capitalize())
        badge = FRect(0, 0, canvas.width(text, style) + 40, 42)
        badge.center = rect.centerx, rect.top + 38
        canvas.box(badge, GOOD if ending in self.good_endings else BAD, 21)
        canvas.text(text, badge.center, style, INK, "centre")
