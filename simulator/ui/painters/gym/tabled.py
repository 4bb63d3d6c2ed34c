"""A Gymnasium environment with a table: its own picture, beside a board of its states."""

from functools import partial
from typing import cast

import numpy as np
from pygame import FRect, Surface

from agents.rule import Array
from simulator.session.commands import playing
from simulator.ui.painters.activity import flash_box
from simulator.ui.painters.finite import FinitePainter
from simulator.ui.painters.gym.cell import Keys, draw_cell, pieces_of
from simulator.ui.painters.gym.pictures import renderer_of
from simulator.ui.painters.readings import Reading
from simulator.ui.painters.replay_points import REPLAY
from simulator.ui.toolkit.canvas import Point, centred, inset
from simulator.ui.toolkit.screen import HitArea
from simulator.ui.toolkit.theme import SMALL
from simulator.worlds.gym.tabled import NOWHERE, TabledGym

GAP, NOTE_ROOM = 12, 20
PICTURE_SIZE = 0.8  # against the board's


class TabledGymPainter(FinitePainter):
    hint = (
        "Keys or a click in the ringed cell take a step. Click another cell to put the agent there."
    )
    _board: Array
    _area: FRect

    @property
    def world(self) -> TabledGym:
        return cast(TabledGym, self.context.run.world)

    @property
    def _keys(self) -> Keys:
        return tuple(action.key for action in self.world.actions)

    def views(self) -> dict[str, str]:
        # The replay buffer's points lie on every board, and only one is in view.
        whole = len(self.world.boards) == 1
        return {name: about for name, about in super().views().items() if whole or name != REPLAY}

    def draw_states(self, rect: FRect, reading: Reading) -> None:
        context, canvas, world = self.context, self.context.canvas, self.world
        shown, renderer = context.shown, renderer_of(context)
        step, state = shown.move, self._state_in_view()
        renderer.put(world.observe(state), step.action if step and self.has_agent else None)
        # Nothing is known of the board that an ending may lie on, so the last one stays.
        ended = step and step.terminated and state == shown.scenes[1]
        page = int(np.argwhere(world.boards == (shown.scenes[0] if ended else state))[0, 0])
        self._board = world.boards[page]
        canvas.fill(rect, context.theme.panel)
        note = f"No pictures: {renderer.problem}." if renderer.problem else ""
        if len(world.boards) > 1:
            note += f" Board {page + 1} of {len(world.boards)} {world.known.board_note}"
        room = inset(rect, 0, 0, 0, NOTE_ROOM if note else 0)
        if not renderer.problem:
            picture, room = self._split(room, renderer.aspect)
            renderer.draw(context, picture)
        self._area = area = FRect((0, 0), self._board.shape[::-1]).fit(room)
        note = canvas.shortened(note.strip(), SMALL, rect.width)
        left = min(area.centerx + (width := canvas.width(note, SMALL)) / 2, rect.right) - width
        canvas.text(note, (max(left, rect.left), area.bottom + 12), SMALL, context.theme.dim)
        key = reading, page, tuple(area), self.scale
        canvas.paste(self.cached("board", key, partial(self._draw_board, reading)), area.topleft)
        self._draw_marks(reading)
        context.ui.add(HitArea("board", area, press=self._press, readout=self.readout))

    def _state_in_view(self) -> int:
        shown = self.context.shown
        if not shown.step or not self.has_agent:
            return self.world.state_of(shown.step.state if shown.step else shown.state)
        if shown.between_episodes and not shown.moving:
            return self.world.state_of(shown.state)
        return int(shown.scenes[shown.blend >= 0.5])

    def _split(self, rect: FRect, aspect: float) -> tuple[FRect, FRect]:
        """Room for the picture and the board: side by side, or stacked if that is larger."""
        rows, columns = self._board.shape
        wide, tall = PICTURE_SIZE * aspect, PICTURE_SIZE / aspect
        beside = min((rect.width - GAP) / (wide + columns / rows), rect.height)
        stacked = min((rect.height - GAP) / (tall + rows / columns), rect.width)
        if stacked * rows / columns > beside:
            cut = (rect.height - GAP) * tall / (tall + rows / columns)
            return inset(rect, 0, 0, 0, rect.height - cut), inset(rect, 0, cut + GAP, 0, 0)
        cut = (rect.width - GAP) * wide / (wide + columns / rows)
        return inset(rect, 0, 0, rect.width - cut, 0), inset(rect, cut + GAP, 0, 0, 0)

    def _cell(self, state: int) -> FRect:
        """Empty if the state is on another board."""
        places, side = np.argwhere(self._board == state), self._area.height / len(self._board)
        if not len(places):
            return FRect(self._area.center, (0, 0))
        row, column = places[0].tolist()
        cell = FRect(self._area.left + column * side, self._area.top + row * side, side, side)
        return cell.inflate(-min(4, side / 12), -min(4, side / 12))

    def _draw_board(self, reading: Reading) -> Surface:
        canvas, theme = self.context.canvas.blank(self._area.size), self.context.theme
        assert self.scale is not None
        canvas.fill(canvas.rect, theme.panel)
        for state in self._board[self._board != NOWHERE].tolist():
            cell = self._cell(state).move(-self._area.left, -self._area.top)
            if self.world.terminal[state]:
                canvas.box(cell, theme.wall, 4)
                canvas.text("end" if cell.width > 30 else "", cell.center, SMALL, align="centre")
                continue
            colours = self.scale.colours(reading.values[state], theme, reading.known[state])
            draw_cell(canvas, cell, self._keys, reading, state, list(map(tuple, colours.tolist())))
        return canvas.surface

    def _draw_marks(self, reading: Reading) -> None:
        canvas = self.context.canvas
        for state, brightness in {state: lit for state, _, lit in self.flashes()[::-1]}.items():
            if cell := self._cell(state):
                flash_box(canvas, cell, brightness / 2, 4)  # the whole cell, so more gently
        if self.has_agent and (here := self._cell(self._state_in_view())):
            canvas.outline(here.inflate(5, 5), self.context.theme.text, 2.5, 6)
        for state, action, colour in self.highlights():
            if not (cell := self._cell(state)):
                continue
            if action is None or not reading.per_action:
                canvas.outline(cell, colour, 2.5, 4)
            else:
                canvas.lines(pieces_of(cell, self._keys)[action], colour, 2.5, closed=True)

    def centre(self, state: int) -> Point:
        return self._cell(state).center

    def pair_area(self, state: int, action: int) -> FRect:
        cell = self._cell(state)
        piece = pieces_of(cell, self._keys)[action]
        size = np.ptp(piece, axis=0) * (0.4 if len(piece) == 3 else 0.8)
        return centred(tuple(size), tuple(piece.mean(axis=0)))

    def state_at(self, point: Point) -> int | None:
        side = self._area.height / len(self._board)
        row, column = (point[1] - self._area.top) // side, (point[0] - self._area.left) // side
        if not (0 <= row < self._board.shape[0] and 0 <= column < self._board.shape[1]):
            return None
        state = int(self._board[int(row), int(column)])
        return None if state == NOWHERE else state

    def _press(self, point: Point) -> None:
        if (state := self.state_at(point)) is not None:
            pieces = pieces_of(self._cell(state), self._keys)
            middles = np.array([each.mean(axis=0) for each in pieces])
            self.pick(state, int(np.hypot(*(middles - point).T).argmin()))

    def pick_elsewhere(self, state: int) -> None:
        if self.has_agent and not self.world.terminal[state]:
            self.context.aimed(playing.place, self.world.observe(state))()
