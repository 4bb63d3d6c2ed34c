"""The gridworld: its board, the cells in the equation, and the agent."""

from functools import partial
from typing import cast

import numpy as np
import pygame
from pygame import FRect, Rect, Surface

from simulator.explain.step import Step
from simulator.session.commands import playing
from simulator.ui.context import Context
from simulator.ui.painters.activity import FLASH_OPACITY, draw_trail
from simulator.ui.painters.base import STRIP
from simulator.ui.painters.finite import FinitePainter
from simulator.ui.painters.gridworld.board import (
    DIRECTIONS,
    WEDGE_VALUES_FROM,
    Board,
    is_numbered,
    lift,
    wedge,
)
from simulator.ui.painters.gridworld.camera import GridCamera, Viewport
from simulator.ui.painters.gridworld.editor import Editor
from simulator.ui.painters.gridworld.features import WIND_ROW
from simulator.ui.painters.gridworld.labels import LEFT_MARGIN, TOP_MARGIN, draw_labels
from simulator.ui.painters.readings import Reading, best_only
from simulator.ui.painters.return_sum import draw_credits
from simulator.ui.painters.robot import ROBOT_SIZE, paint_robot
from simulator.ui.toolkit.canvas import Canvas, Point, inset
from simulator.ui.toolkit.screen import ARROW_KEYS, ZOOM_KEYS, HitArea
from simulator.ui.toolkit.theme import INK, LABEL, WHITE, Colour
from simulator.worlds.gridmap import Cell
from simulator.worlds.gridworld.world import Gridworld

EDIT = "Edit"
CREDITS_FROM, PAIR_CREDITS_FROM = 34, 110  # the smallest cells with a return, and with four
CORNER_FROM = 34  # the smallest cell in which the agent stands clear of the arrows of chance
MOST_COVERING = 3  # of the returns, where they hide values: those walked back to last
BUMP = 0.05  # of a cell: enough to be seen, and short of the number that is being updated


def _paint_flash(size: float, action: int | None, canvas: Canvas) -> None:
    cell = FRect(0, 0, size, size)
    canvas.surface.fill((*WHITE, 0))
    if action is None:
        canvas.fill(cell, WHITE)
    else:
        canvas.polygon(wedge(cell, action), WHITE)


class GridPainter(FinitePainter):
    hint = "Arrow keys move the agent, or drag it anywhere. Click a cell for the path from it."
    camera: GridCamera

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.editor, self.viewport = Editor(context), Viewport()
        self._panned_to: Point = (0, 0)
        self._cursor = (0, 0)  # the cell that the keyboard points at
        self._best_only = False  # whether the cells are too small for each action's value
        self._lift = 0.0  # how far above a cell's centre the agent stands

    @property
    def world(self) -> Gridworld:
        return cast(Gridworld, self.context.run.world)

    def views(self) -> dict[str, str]:
        return super().views() | {EDIT: "Paint the map while the agent goes on learning."}

    def caption(self) -> str:
        if self.view == EDIT:
            return "Drag to paint while it learns. The wheel zooms; the right button pans."
        if self._best_only and not self.context.snapshot.playing:
            small = "Small cells show only their best Q. Point at one, or scroll to zoom in."
            return super().caption() or small
        return super().caption()

    def centre(self, state: int) -> Point:
        return self.camera.cell(*self.world.position(state)).center

    def pair_area(self, state: int, action: int) -> FRect:
        size, (dx, dy) = self.camera.size, DIRECTIONS[action]
        cell = self.camera.cell(*self.world.position(state))
        area = cell.scale_by(0.2 + 0.16 * abs(dy), 0.2 + 0.16 * abs(dx))
        return area.move(dx * size * 0.32, dy * size * 0.32)

    def state_at(self, point: Point) -> int | None:
        (row, column), layout = self.camera.position_at(point), self.world.layout
        inside = 0 <= row < layout.shape[0] and 0 <= column < layout.shape[1]
        if not inside or layout.cells[row, column] == Cell.WALL:
            return None
        return row * layout.shape[1] + column

    def draw_states(self, rect: FRect, reading: Reading) -> None:
        canvas, layout, step = self.context.canvas, self.world.layout, self.context.shown.step
        self.on_change("map", (self.context.run.setup.world_name, layout.shape), self.viewport.fit)
        if self.view == EDIT:
            self.editor.send()
            self.editor.draw(self.strip(rect), layout)
            rect = inset(rect, 0, STRIP, 0, 0)
        whole, labelled = rect, not self.context.world_only
        if labelled:
            rect = inset(rect, LEFT_MARGIN, TOP_MARGIN, 0, 0)
            canvas.fill(FRect(whole.topleft, (LEFT_MARGIN + 1, whole.height)), canvas.theme.panel)
            canvas.fill(FRect(whole.topleft, (whole.width, TOP_MARGIN + 1)), canvas.theme.panel)
        rect = FRect([each / canvas.scale for each in canvas.pixels(rect)])
        view = rect.width, rect.height - WIND_ROW * bool(np.any(layout.wind))
        within = self.viewport.camera(view, layout.shape, canvas.scale)
        self.camera = within.moved(rect.topleft)
        numbered, by_action = is_numbered(within, rect.size, layout.cells.size), reading.per_action
        if numbered and within.size < WEDGE_VALUES_FROM and reading.in_reward_units:
            reading = self.cached("best only", reading, partial(best_only, reading))
        self._best_only = by_action and not reading.per_action
        has_one_number = numbered and reading.symbol and not reading.per_action
        self._lift = within.size * lift(within.size) if has_one_number else 0
        paint = partial(self._board, rect, within, reading)
        board, written = self.cached("board", (reading, within, rect.size), paint)
        canvas.paste(board, rect.topleft)
        if labelled:
            draw_labels(canvas, self.camera, layout.shape, rect)
        with canvas.clipped(rect):
            self._add_board_hit_area(rect)
            self._draw_flashes(reading)
            draw_trail(self.context, self._on_trail, within.size, min(max(within.size / 16, 2), 7))
            self._draw_traces()
            if self.view != EDIT:
                self._draw_path()
            self._uncover(board, rect, written)
            for state, action, colour in self.highlights():
                self._outline(state, action if reading.per_action else None, colour)
            if worst := reading.worst:
                self._outline(worst.state, worst.action, self.context.theme.error)
                self._tag("worst", self.centre(worst.state), DIRECTIONS[worst.action])
            if step and (self.highlights() or self.context.world_only):
                self._draw_slip(step)
            self._draw_credits(reading)
            if self.has_agent:
                robot = canvas.pixels(self._draw_agent(reading).move(-rect.left, -rect.top))
                at_rest = self.bump() or not self.context.shown.moving
                if at_rest and reading.per_action and within.size >= WEDGE_VALUES_FROM:
                    self._uncover(board, rect, robot.collideobjectsall(written))
            if self.viewport.zoom > 1:
                fit = FRect(rect.right - 56, rect.top + 6, 50, 28)
                self.context.ui.button("Fit", fit, self.viewport.fit, "Show the whole map.")

    def _board(
        self, rect: FRect, camera: GridCamera, reading: Reading
    ) -> tuple[Surface, list[Rect]]:
        assert self.scale is not None
        canvas = self.context.canvas.blank(rect.size)
        board = Board(canvas, self.world, camera, reading, self.scale)
        board.draw()
        return canvas.surface, [canvas.pixels(area) for area in board.written]

    def _uncover(self, board: Surface, rect: FRect, numbers: list[Rect]) -> None:
        """Put the board's numbers back on top of whatever was drawn over them."""
        canvas = self.context.canvas
        corner = canvas.pixels(rect).topleft
        canvas.surface.blits([(board, area.move(corner), area) for area in numbers], False)

    def _add_board_hit_area(self, rect: FRect) -> None:
        ui, editing = self.context.ui, self.view == EDIT

        def zoom(turns: float) -> None:
            x, y = ui.pointer
            self.viewport.zoom_by(turns, (x - rect.centerx, y - rect.centery))

        hit_area = HitArea("board", rect, press=self._press, drag=self._drag, release=self._release)
        hit_area.pan, hit_area.wheel = self.viewport.pan, zoom
        hit_area.key = partial(self._key, rect)
        hit_area.steers, hit_area.readout = True, None if editing else self.readout
        ui.add(hit_area)
        if ui.focus == "board":
            rows, columns = self.world.layout.shape
            self._cursor = min(self._cursor[0], rows - 1), min(self._cursor[1], columns - 1)
            ui.canvas.outline(self.camera.cell(*self._cursor), self.context.theme.text, 3, 4)

    def _key(self, rect: FRect, code: int) -> bool:
        """Arrows move a cursor, Enter paints or picks its cell, P places the agent, + − zoom."""
        row, column = self._cursor
        if code in ARROW_KEYS:
            dx, dy = ARROW_KEYS[code]
            self._cursor = max(row + dy, 0), max(column + dx, 0)
            cell = self.camera.cell(*self._cursor)
            self.viewport.pan((cell.clamp(rect).left - cell.left, cell.clamp(rect).top - cell.top))
        elif code in ZOOM_KEYS:
            self.viewport.zoom_by(ZOOM_KEYS[code])
        elif code == pygame.K_RETURN and self.view == EDIT:
            self.editor.begin_stroke(self._cursor)
        elif (state := self.state_at(self.camera.cell(row, column).center)) is None:
            pass
        elif code == pygame.K_RETURN:
            self.pick(state, None)
        elif code == pygame.K_p:
            self.context.aimed(playing.place, state)()
        return code in (*ARROW_KEYS, *ZOOM_KEYS, pygame.K_RETURN, pygame.K_p)

    def _press(self, point: Point) -> None:
        self._panned_to = point
        if self.view == EDIT:
            self.editor.begin_stroke(self.camera.position_at(point))

    def _drag(self, point: Point) -> None:
        if self.view == EDIT:
            self.editor.stroke_to(self.camera.position_at(point))
        elif self.context.ui.dragged:
            (x, y), self._panned_to = self._panned_to, point
            self.viewport.pan((point[0] - x, point[1] - y))

    def _release(self, point: Point) -> None:
        state = self.state_at(point)
        if self.view == EDIT:
            self.editor.send(at_once=True)
        elif state is not None and not self.context.ui.dragged:
            x, y = self.centre(state)
            along = [dx * (point[0] - x) + dy * (point[1] - y) for dx, dy in DIRECTIONS]
            self.pick(state, along.index(max(along)))

    def _outline(self, state: int, action: int | None, colour: Colour) -> None:
        canvas, camera = self.context.canvas, self.camera
        width = min(max(camera.size / 45, 1.5), 3.5)
        cell = camera.cell(*self.world.position(state)).inflate(-camera.gap, -camera.gap)
        if action is None or self.world.terminal[state] or camera.size < 20:
            grow = max(10 - cell.width, 0)
            canvas.outline(cell.inflate(grow, grow), colour, width, min(camera.size * 0.06, 7))
        else:
            canvas.lines(wedge(cell.inflate(-width, -width), action), colour, width, closed=True)

    def _tag(self, word: str, centre: Point, direction: Point) -> None:
        """A small label in a cell, beside the number that lies in this direction."""
        canvas, size, style = self.context.canvas, self.camera.size, LABEL.sized(11.5)
        label = FRect(0, 0, canvas.width(word, style) + 12, 17)
        x, y = centre[0] + direction[0] * size * 0.3, centre[1] + direction[1] * size * 0.35
        label.center = x, y + (1 if direction[1] > 0 else -1) * (size * 0.06 + 10)
        if canvas.visible.collidepoint(centre):  # at the board's edge it would be cut off
            label.clamp_ip(canvas.visible)
        canvas.box(label, self.context.theme.error, 8)
        canvas.text(word, label.center, style, self.context.theme.on_accent, "centre")

    def _on_trail(self, state: int) -> Point:
        """Off centre, to clear the numbers."""
        (x, y), aside = self.centre(state), self.camera.size * (0.36 if self._lift else 0.15)
        return x - aside, y - aside

    def _draw_flashes(self, reading: Reading) -> None:
        canvas, size = self.context.canvas, max(self.camera.size - self.camera.gap, 4)
        for state, column, brightness in self.flashes():
            action = column if reading.per_action and size >= 20 else None
            paint = partial(canvas.sprite, (size, size), 1, partial(_paint_flash, size, action))
            picture = self.cached(f"flash {action}", size, paint)
            canvas.stamp(picture, self.centre(state), opacity=FLASH_OPACITY * brightness)

    def _draw_traces(self) -> None:
        canvas, size = self.context.canvas, self.camera.size
        for state, action, strength in self.traces():
            (x, y), (dx, dy) = self.centre(state), DIRECTIONS[action]
            # Towards a corner of its wedge, clear of its number and of the next cell's dot.
            at = x + (0.42 * dx - 0.27 * dy) * size, y + (0.42 * dy + 0.27 * dx) * size
            radius = max(size * 0.055, 3) * strength**0.5
            canvas.circle(at, radius + 1, INK)
            canvas.circle(at, radius, self.context.theme.old)

    def _draw_credits(self, reading: Reading) -> None:
        """Each move's return, beside its value. A small cell shows only its earliest move's."""
        size, tags = self.camera.size, {}
        if size < CREDITS_FROM:
            return
        by_pair = size >= PAIR_CREDITS_FROM and reading.per_action
        for state, action, value in self.credits():
            (x, y), (dx, dy) = self.centre(state), DIRECTIONS[action]
            if self.world.is_exit(state):
                y += size * 0.135
            elif by_pair:
                x += dx * size * 0.29
                y += dy * size * 0.35 + (-1 if dy > 0 else 1) * (size * 0.06 + 10)
            elif size < PAIR_CREDITS_FROM and state == self.context.shown.state:
                continue  # the agent would cover half of it
            elif not reading.per_action or size < WEDGE_VALUES_FROM:
                y -= size / 2 - 11
            tags[x, y] = value
        covers = reading.per_action and size >= WEDGE_VALUES_FROM and not by_pair
        newest = list(tags.items())[-MOST_COVERING if covers else 0 :]
        draw_credits(self.context.canvas, newest, size * (0.42 if by_pair else 0.86))

    def _draw_path(self) -> None:
        if self.path and len(set(self.path.states)) > 1:
            canvas, camera, colour = self.context.canvas, self.camera, self.context.theme.reward
            rows, columns = np.divmod(self.path.states, self.world.layout.shape[1])
            clear = (0.95, 0.07) if self._lift else (0.68, 0.68)  # of the arrows and the numbers
            points = (np.stack([columns, rows], axis=1) + clear) * camera.size + camera.origin
            canvas.lines(points, colour, min(max(camera.size / 18, 1), 3.5))
            for end in (points[0], points[-1]):
                canvas.circle(tuple(end), max(camera.size / 18, 3), colour)

    def _draw_slip(self, step: Step) -> None:
        """The yellow wedge is the move intended; this arrow is the one that happened."""
        if not step.detail or self.world.terminal[step.state]:
            return
        size = self.camera.size
        direction = DIRECTIONS[self.world.direction(step.action, step.detail)]
        (x, y), (dx, dy) = self.centre(step.state), direction
        x0, y0 = x + abs(dy) * size * 0.22, y + abs(dx) * size * 0.16  # clear of the numbers
        start, end = ((x0 + dx * size * far, y0 + dy * size * far) for far in (0.2, 0.66))
        self.context.canvas.arrow(start, end, self.context.theme.error, max(size / 40, 1.5))
        if size > 70:
            self._tag("slipped", (x, y), direction)

    def _draw_agent(self, reading: Reading) -> FRect:
        canvas, step, size = self.context.canvas, self.context.shown.move, self.camera.size
        (x, y), opacity = self.agent_pose()
        gaze = DIRECTIONS[step.action] if step else (0.0, 0.0)
        if step:
            dx, dy = DIRECTIONS[self.world.direction(step.action, step.detail)]
            x, y = x + dx * self.bump() * size * BUMP, y + dy * self.bump() * size * BUMP
        roomy = size < WEDGE_VALUES_FROM and not self._lift
        width = max(size * 0.27, min(size * (0.7 if roomy else 0.5 if self._lift else 0.3), 20), 9)
        if reading.chances is not None and size >= CORNER_FROM:
            width = size * 0.27
            x, y = x + size * 0.32, y - size * 0.32
        else:
            y -= self._lift
        face = partial(paint_robot, gaze)
        paint = partial(canvas.sprite, (ROBOT_SIZE, ROBOT_SIZE), width / ROBOT_SIZE, face)
        canvas.stamp(self.cached(f"robot {gaze}", width, paint), (x, y), opacity=opacity)
        area = FRect(x - width / 2, y - width / 2, width, width)
        if self.view != EDIT and self.context.run.setup.agent.acts:
            self.make_draggable(area)
        return area
