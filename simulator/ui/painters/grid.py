"""The gridworld: its board, the cells in the equation, and the agent."""

import math
from functools import partial

from pygame import FRect, Surface

from simulator.live.driver import Driver
from simulator.step import Step
from simulator.ui.canvas import Canvas, Point
from simulator.ui.painters.finite import FinitePainter
from simulator.ui.painters.grid_board import DIRECTIONS, Board, Camera, wedge
from simulator.ui.painters.readings import Reading
from simulator.ui.screen import Spot
from simulator.ui.theme import INK, LABEL, WHITE, rgb
from simulator.worlds.gridmap import Cell
from simulator.worlds.gridworld import Gridworld

EYES = rgb("#6ea8ff")


def _paint_robot(gaze: Point, canvas: Canvas) -> None:
    x, y = 20 + 3 * gaze[0], 19.5 + 3 * gaze[1]
    canvas.circle((20, 20), 20, INK)
    canvas.circle((20, 20), 18, WHITE)
    canvas.box(FRect(x - 11, y - 6, 22, 12), INK, 6)
    for side in (-4.8, 4.8):
        canvas.circle((x + side + gaze[0], y + gaze[1]), 2.8, EYES)


class GridPainter(FinitePainter):
    hint = "Arrow keys, or a click on one of its wedges, move the agent. Drag it to any cell."
    camera: Camera

    @property
    def world(self) -> Gridworld:
        world = self.context.run.world
        assert isinstance(world, Gridworld)
        return world

    def centre(self, state: int) -> Point:
        return self.camera.cell(*self.world.position(state)).center

    def state_at(self, point: Point) -> int | None:
        (row, column), layout = self.camera.position_at(point), self.world.layout
        inside = 0 <= row < layout.shape[0] and 0 <= column < layout.shape[1]
        if not inside or layout.cells[row, column] == Cell.WALL:
            return None
        return row * layout.shape[1] + column

    def draw(self, rect: FRect) -> None:
        canvas = self.context.canvas
        rect = FRect([each / canvas.scale for each in canvas.pixels(rect)])
        within = self._frame(rect)
        self.camera = Camera(
            (within.origin[0] + rect.left, within.origin[1] + rect.top), within.size
        )
        reading, key = self.reading()
        board = self.cached(
            "board", (key, within, rect.size), partial(self._board, rect, within, reading)
        )
        canvas.paste(board, rect.topleft)
        self.context.ui.add(Spot("board", rect, readout=self.readout, press=self._press))
        self._draw_highlights(reading)
        if step := self.context.shown.step:
            self._draw_slip(step)
        self._draw_agent()

    def _frame(self, rect: FRect) -> Camera:
        """The camera that fits the whole map, measured from the corner of `rect`."""
        (rows, columns), scale = self.world.layout.shape, self.context.canvas.scale
        size = (
            max(math.floor(min(rect.width / columns, rect.height / rows, 220) * scale), 1) / scale
        )
        margins = rect.width - columns * size, rect.height - rows * size
        left, top = (round(margin / 2 * scale) / scale for margin in margins)
        return Camera((left, top), size)

    def _board(self, rect: FRect, camera: Camera, reading: Reading) -> Surface:
        assert self.scale is not None
        canvas = self.context.canvas.blank(rect.size)
        Board(canvas, self.world, camera, reading, self.scale).draw()
        return canvas.surface

    def _press(self, point: Point) -> None:
        state = self.context.shown.state
        if self.state_at(point) == state and not self.context.shown.demonstration:
            x, y = self.centre(state)
            along = [dx * (point[0] - x) + dy * (point[1] - y) for dx, dy in DIRECTIONS]
            self.context.command(Driver.step, along.index(max(along)))()

    def _draw_highlights(self, reading: Reading) -> None:
        canvas, camera = self.context.canvas, self.camera
        width = min(max(camera.size / 45, 1), 3.5)
        for state, action, colour in self.highlights():
            cell = camera.cell(*self.world.position(state)).inflate(-camera.gap, -camera.gap)
            if reading.per_action and not self.world.terminal[state]:
                canvas.lines(
                    wedge(cell.inflate(-width, -width), action), colour, width, closed=True
                )
            else:
                canvas.outline(cell, colour, width, min(camera.size * 0.06, 7))

    def _draw_slip(self, step: Step) -> None:
        """The yellow wedge is the move intended; this arrow is the one that happened."""
        if not step.detail or self.world.terminal[step.state]:
            return
        canvas, size, error = self.context.canvas, self.camera.size, self.context.theme.error
        (x, y), (dx, dy) = (
            self.centre(step.state),
            DIRECTIONS[self.world.direction(step.action, step.detail)],
        )
        # Set to one side, clear of the numbers.
        x, y = x + abs(dy) * size * 0.22, y - abs(dx) * size * 0.16
        start, end = ((x + dx * size * share, y + dy * size * share) for share in (0.2, 0.66))
        canvas.arrow(start, end, error, max(size / 40, 1.5))
        if size > 70:
            label = FRect(0, 0, 56, 19)
            label.center = x + dx * size * 0.43 + abs(dy) * 36, y + dy * size * 0.43 - abs(dx) * 17
            canvas.box(label, error, 9)
            canvas.text("slipped", label.center, LABEL.sized(12), INK, "centre")

    def _draw_agent(self) -> None:
        canvas, step = self.context.canvas, self.context.shown.step
        (x, y), opacity = self.agent_pose()
        gaze = DIRECTIONS[step.action] if step else (0.0, 0.0)
        if step:
            dx, dy = DIRECTIONS[self.world.direction(step.action, step.detail)]
            x, y = (
                x + dx * self.bump() * self.camera.size * 0.3,
                y + dy * self.bump() * self.camera.size * 0.3,
            )
        size = self.camera.size
        width = max(size * 0.27, min(size * 0.7, 20), 9)
        paint = partial(canvas.sprite, (40, 40), width / 40, partial(_paint_robot, gaze))
        canvas.stamp(self.cached(f"robot {gaze}", width, paint), (x, y), opacity=opacity)
        self.make_draggable(FRect(x - width / 2, y - width / 2, width, width))
