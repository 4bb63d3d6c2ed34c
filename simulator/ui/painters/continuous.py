"""What the painters of continuous worlds share: heatmaps, read-outs, shoves and the cockpit."""

import math
from abc import abstractmethod
from functools import partial
from typing import cast

import numpy as np
from pygame import FRect

from simulator.analysis.curves import SCORE_ABOUT
from simulator.common.words import brief, fixed
from simulator.session.commands import piloting
from simulator.ui.context import Context
from simulator.ui.painters.base import STRIP, Painter
from simulator.ui.painters.cockpit import draw_advice, draw_cockpit
from simulator.ui.painters.replay_points import REPLAY, REPLAY_VIEW, ReplayPoints
from simulator.ui.painters.slice_sheet import SHEET_CAPTION, draw_sheet, draw_sheet_strip
from simulator.ui.painters.state_strip import state_strip
from simulator.ui.painters.tile_view import TILES, TILES_CAPTION, TILES_VIEW, draw_tile_view
from simulator.ui.parts.slice_axes import SliceAxes
from simulator.ui.parts.slice_maps import has_action_maps, unvisited_name
from simulator.ui.parts.slice_tiles import tilings_of
from simulator.ui.toolkit.canvas import Canvas, Point, centred, inset
from simulator.ui.toolkit.hatching import hatch_key
from simulator.ui.toolkit.plot import NOTE
from simulator.ui.toolkit.screen import HitArea, on_arrows
from simulator.ui.toolkit.theme import INK, NUMBER, SMALL, STRONG, load_theme, rgb
from simulator.worlds.world import ContinuousWorld

# Scenes keep their own colours under every theme.
LIGHT, DIM, GOOD, BAD = map(rgb, ("#e8ecf4", "#98a3b8", "#7ee0a3", "#ff8fa3"))
HEATMAPS, POLICY_MAP = "Heatmaps", "Policy map"
VALUE_VIEW = "Scene + value"
NIGHT = load_theme("dark")
HEATMAP_SECONDS = 0.1
ROOMY = 440  # the least width of a scene that has room for the terms of the reward
FIRM_SHOVE = 140  # the length of its drag


class ContinuousPainter(Painter):
    good_endings: tuple[str, ...] = ()  # shown in green
    scene_name, scene_about = "Scene", "The world itself."
    value_about = ""  # what a layer of values over the scene shows, if it has one
    body: Point  # where the thing that can be shoved was last drawn

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._replay = ReplayPoints(self)

    @property
    def world(self) -> ContinuousWorld:
        return cast(ContinuousWorld, self.context.run.world)

    @property
    def scene_views(self) -> dict[str, str]:
        """The plainest last."""
        if self.value_about and self.context.run.estimate:
            return {VALUE_VIEW: self.value_about, self.scene_name: self.scene_about}
        return {"Scene": self.scene_about}

    @property
    def night_canvas(self) -> Canvas:
        """For keys and contours over a scene, which stays dark under any theme."""
        return Canvas(self.context.canvas.surface, self.context.canvas.scale, NIGHT)

    def views(self) -> dict[str, str]:
        run = self.context.run
        maps = {HEATMAPS: "What it has learned, as maps over two numbers of the state."}
        if not has_action_maps(run):
            maps = {POLICY_MAP: "The action it would choose, as two numbers of the state vary."}
        maps |= TILES_VIEW if tilings_of(self.context) else {}
        return self.scene_views | maps | (REPLAY_VIEW if run.inside else {})

    @property
    def film_view(self) -> str:
        return [*self.scene_views][-1]  # a background that keeps changing would swell the file

    @property
    def redraw_seconds(self) -> float:
        return 0 if self.view in self.scene_views else HEATMAP_SECONDS

    def fits_in_half(self, view: str) -> bool:
        return view in self.scene_views

    def caption(self) -> str:
        if self.view == REPLAY:
            return self._replay.caption()
        if self.view == TILES:
            return TILES_CAPTION
        return SHEET_CAPTION if self.view in (HEATMAPS, POLICY_MAP) else ""

    @abstractmethod
    def draw_scene(self, rect: FRect) -> None: ...

    def scene_readout(self, point: Point) -> str:
        return ""

    def draw(self, rect: FRect) -> None:
        context, canvas = self.context, self.context.canvas
        if context.snapshot.pilot and self.view not in self.scene_views:
            self.view, context.ui.stale = next(iter(self.scene_views)), True
        self.scale, self.scale_label, self.scale_theme = None, "V", NIGHT
        if self.view in self.scene_views:
            self.draw_whole_scene(rect)
            return
        canvas.fill(rect, context.theme.panel)
        if self.view == REPLAY:
            self._draw_replay(rect)
        elif self.view == TILES and (features := tilings_of(context)):
            draw_tile_view(context, features, rect)
        else:
            if has_controls := len(self.world.axes) > 2 or bool(context.run.inside):
                draw_sheet_strip(context, self.strip(rect))
            draw_sheet(context, inset(rect, 0, STRIP if has_controls else 4, 0, 0))

    def _draw_replay(self, rect: FRect) -> None:
        axes, area = SliceAxes(self.context), inset(rect, 50, STRIP, 6, 26)
        self._replay.draw_strip(self.strip(rect))
        self.context.canvas.box(area, self.context.theme.background, 4)
        axes.draw_axes(area)
        inner, along = area.inflate(-8, -8), axes.options.axes
        self._replay.draw(area, lambda inside: axes.points_of(inside.states, inner), along)

    def draw_whole_scene(self, rect: FRect) -> None:
        context = self.context
        if pilot := context.snapshot.pilot:
            draw_cockpit(context, self.strip(rect), pilot)
            rect = inset(rect, 0, STRIP, 0, 0)
        with context.canvas.clipped(rect):
            self.draw_scene(rect)
        self.draw_over_scene(rect)
        if pilot:
            draw_advice(context, rect)
        context.canvas.round_off(rect, context.theme.panel)

    def draw_over_scene(self, rect: FRect) -> None:
        if self.world.can_be_shoved:
            self._draw_shove(rect)
        self._draw_numbers(rect)
        self._draw_ending(rect)

    def draw_value_key(self, top_left: Point, room: float, words: str) -> None:
        """What the layer of values shows, over what its stripes mean."""
        canvas, (left, top) = self.night_canvas, top_left
        height = canvas.paragraph(words, top_left, room, NOTE)
        hatch_key(canvas, (left, top + height + 9), unvisited_name(self.context.run))

    def _push(self, point: Point) -> Point:
        x, y = self.context.ui.pressed_at
        right, up = (point[0] - x) / FIRM_SHOVE, (y - point[1]) / FIRM_SHOVE
        excess = max(math.hypot(right, up), 1)
        return right / excess, up / excess

    def _draw_shove(self, rect: FRect) -> None:
        context = self.context

        def shove(push: Point) -> None:
            if context.playback.rollout:
                context.playback.rollout.shove(push)
            else:
                context.aimed(piloting.shove, push)()

        def let_go(point: Point) -> None:
            if math.hypot(*(push := self._push(point))) > 0.04:
                shove(push)

        hit_area = HitArea("scene", rect, release=let_go, readout=self.scene_readout)
        hit_area.key = on_arrows(lambda right, down: shove((right / 2, -down / 2)))
        context.ui.control(hit_area)
        if context.ui.held == "scene":
            right, up = np.multiply(self._push(context.ui.pointer), FIRM_SHOVE)
            context.canvas.arrow(self.body, (self.body[0] + right, self.body[1] - up), BAD, 4)

    def _draw_numbers(self, rect: FRect) -> None:
        """The state, the score and the reward's terms, as far as the scene has room."""
        context, canvas, world = self.context, self.context.canvas, self.world
        shown = context.shown
        state, step = shown.move.next_state if shown.move else shown.state, shown.step
        make = partial(state_strip, canvas, rect.width, world.axes, state, DIM, LIGHT)
        strip = self.cached("state", (rect.width, world.axes, tuple(state)), make)
        if strip.rect.height < rect.height / 5:
            canvas.paste(strip.surface, (rect.left, rect.bottom - strip.rect.height))
        score, right = (
            f"{world.scoring.name or 'score'} {fixed(context.episode.score, 1)}",
            rect.right - 22,
        )
        width = canvas.width(score, NUMBER.sized(13))
        label = FRect(right - width, rect.top + 10, width, 20)
        canvas.box(label.inflate(16, 0), INK, 10)  # a star behind it would pass for a sign
        canvas.text(score, label.midright, NUMBER.sized(13), LIGHT, "right")
        tip = f"{world.scoring.title}, in this episode. {SCORE_ABOUT}"
        context.ui.add(HitArea("score", label, tip))
        watched = context.snapshot.pilot or not context.snapshot.playing
        if not (step and watched and len(step.terms) > 1 and rect.width > ROOMY):
            return
        terms = zip(world.term_names, step.terms, strict=True)
        parts = [f"{name}: {brief(part, 2, True)}" for name, part in terms if abs(part) > 5e-5]
        for row, line in enumerate(["this step's reward", *parts] if parts else []):
            ink = LIGHT if row else DIM
            canvas.text(line, (right, rect.top + 44 + 18 * row), SMALL, ink, "right")

    def _draw_ending(self, rect: FRect) -> None:
        canvas, shown = self.context.canvas, self.context.shown
        if not shown.step or not shown.step.ending or shown.blend < 1:
            return
        ending, style = shown.step.ending, STRONG.sized(20)
        text = self.context.run.world.narrator.in_words(ending).capitalize()
        y = rect.top + (38 if rect.width > 560 else rect.height * 0.42)
        badge = centred((canvas.width(text, style) + 40, 42), (rect.centerx, y))
        canvas.box(badge, GOOD if ending in self.good_endings else BAD, 21)
        canvas.text(text, badge.center, style, INK, "centre")
