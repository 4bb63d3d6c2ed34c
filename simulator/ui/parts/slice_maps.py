"""Maps of slices through the policy, and any Q values, on a continuous world."""

from functools import partial

import numpy as np
from pygame import FRect

from agents.rule import Array
from simulator.common.words import fixed
from simulator.evaluation.slices import experienced, label_point, slice_through
from simulator.ui.context import Context
from simulator.ui.parts.slice_axes import SliceAxes
from simulator.ui.toolkit.canvas import Point, centred, inset
from simulator.ui.toolkit.heat import colour_bar, veiled
from simulator.ui.toolkit.plot import NOTE
from simulator.ui.toolkit.screen import HitArea, on_arrows
from simulator.ui.toolkit.theme import INK, SERIES, SMALL, WHITE, Colour, rgb
from simulator.ui.toolkit.widgets import choices_of

POLICY, VALUE = -2, -1  # what a map shows; otherwise the number of an action
ACTION_COLOURS = (*SERIES, rgb("#9a6bff"))
KEY_ROW = 15


class SliceMaps(SliceAxes):
    """One slice, drawn as any number of maps."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        axes, inside = self.options.axes, context.run.inside
        target = inside.target if inside and self.options.of_target else None
        policy, spans = target or context.run.policy, (self.across, self.up)
        self.cut = slice_through(self.world, policy, self.state, axes, spans)
        self._experience = experienced(inside.states, self.cut, axes) if inside else None
        # The worst corners are cut off, or they would flatten the part where the agent lives.
        values = np.zeros(0) if self.cut.q is None else self.cut.q[self.cut.known]
        usual = np.percentile(values, [20, 100]) if len(values) else values
        self.scale = context.steady_range("slices", usual, axes)

    def action_colour(self, action: int) -> Colour:
        """Doing nothing is grey, so that the colours are where the agent acts."""
        idle = [each.idle for each in self.world.actions]
        rest = idle.index(True) if any(idle) else len(idle)
        if action == rest:
            return self.context.theme.wall
        return ACTION_COLOURS[(action - (action > rest)) % len(ACTION_COLOURS)]

    def draw_map(self, rect: FRect, shows: int) -> None:
        canvas, theme, cut = self.context.canvas, self.context.theme, self.cut
        seen, best = cut.known.max(axis=2), cut.chosen
        if shows == POLICY or cut.q is None:
            palette = [self.action_colour(each) for each in range(best.shape[2])]
            colours = np.array(palette, np.uint8)[best.argmax(axis=2)]
            colours[best.sum(axis=2) > 1] = theme.text
            colours[~seen] = theme.unknown
        elif shows == VALUE:
            colours = self.scale.colours(cut.q.max(axis=2), theme, seen)
        else:
            colours = self.scale.colours(cut.q[:, :, shows], theme, cut.known[:, :, shows])
        canvas.image(veiled(colours, self._experience, theme), rect, smooth=not cut.binned)
        if shows == POLICY:
            self._name_regions(rect, best & (seen & (best.sum(axis=2) == 1))[..., None])
        self.draw_markers(rect)
        probe, readout = partial(self.probe_at, rect), partial(self._readout, rect)
        name = f"slice {shows} {rect.topleft}"
        x, y = self.points_of(np.array(self.probed_state or self.state), rect)[0]
        dx, dy = rect.width / 24, rect.height / 24
        key = on_arrows(lambda right, down: probe((x + right * dx, y + down * dy)))
        hit_area = HitArea(name, rect, press=probe, drag=probe, readout=readout, key=key)
        self.context.ui.control(hit_area, 2)

    def _name_regions(self, rect: FRect, chosen: Array) -> None:
        """So that colour is not all that tells them apart."""
        canvas = self.context.canvas
        for index, action in enumerate(self.world.actions):
            if shares := label_point(chosen[:, :, index]):
                at = rect.left + shares[0] * rect.width, rect.top + shares[1] * rect.height
                label = centred((canvas.width(action.name, NOTE) + 8, 15), at).clamp(rect)
                canvas.box(label, INK, 4, opacity=0.55)
                canvas.text(action.name, label.center, NOTE, WHITE, "centre")

    def draw_markers(self, rect: FRect) -> None:
        canvas = self.context.canvas
        marker = tuple(self.points_of(self.live, rect)[0])
        with canvas.clipped(rect):
            canvas.circle(marker, 7, INK, 4)
            canvas.circle(marker, 6, WHITE, 2)
            if probed := self.probed_state:
                x, y = self.points_of(np.array(probed), rect)[0]
                for size, colour in ((9, INK), (6.5, WHITE)):
                    diamond = [(x - size, y), (x, y - size), (x + size, y), (x, y + size)]
                    canvas.polygon(diamond, colour)

    def _readout(self, rect: FRect, point: Point) -> str:
        cut = self.cut
        cell = cut.cell_at((point[0] - rect.left) / rect.width, (point[1] - rect.top) / rect.height)
        where = (
            f"{axis.symbol} = {fixed(cut.states[cell][index], 0 if axis.whole else 2)}"
            for index, axis in zip(self.options.axes, (cut.across, cut.up), strict=True)
        )
        lines = [", ".join(where)]
        for index, action in enumerate(self.world.actions):
            best = "  ← best" if cut.chosen[cell][index] else ""
            if not cut.known[cell][index]:
                lines.append(f"{action.name}: untried")
            elif cut.q is None:
                lines.append(action.name + best)
            else:
                value = fixed(cut.q[cell][index], self.scale.decimals + 1)
                lines.append(f"Q({action.name}) = {value}{best}")
        if self._experience is not None and self._experience[cell] < 0.5:
            lines.append("Veiled: it remembers nothing near here.")
        return "\n".join(lines)

    def draw_key(self, at: Point, room: float, growing: int) -> float:
        """The policy's colours. Returns the height of any more rows: below, or above if −1."""
        canvas, actions = self.context.canvas, self.world.actions
        key = [(action.name, self.action_colour(index)) for index, action in enumerate(actions)]
        if self.cut.binned or self.cut.q is None:
            key.append(("tie", self.context.theme.text))
        widths = [canvas.width(name, NOTE) + 13 for name, _ in key]
        for rows in range(1, len(key) + 1):
            columns = -(-len(key) // rows)
            widest = [max(widths[column::columns]) for column in range(columns)]
            if (gap := min((room - sum(widest)) / columns, 12)) >= 1:
                break
        extra = (rows - 1) * KEY_ROW
        for index, (name, colour) in enumerate(key):
            row, column = divmod(index, columns)
            left = at[0] + sum(widest[:column]) + gap * column
            y = at[1] + row * KEY_ROW - extra * (growing < 0)
            canvas.box(FRect(left, y - 5, 10, 10), colour, 2)
            canvas.text(name, (left + 13, y), NOTE, self.context.theme.dim)
        return extra


def draw_one_slice(shows: int | None, context: Context, rect: FRect) -> None:
    """The policy, V, or (given None) the Q of an action that the user chooses."""
    maps = SliceMaps(context)
    area, foot = inset(rect, 46, 0, 0, 46), FRect(rect.left, rect.bottom - 20, rect.width, 20)
    options, actions = maps.options, maps.world.actions
    if shows == POLICY:
        area.height -= maps.draw_key((foot.left + 4, foot.centery), foot.width, growing=-1)
    maps.draw_map(area, options.action if shows is None else shows)
    maps.draw_axes(area)
    if shows != POLICY:
        colour_bar(context.canvas, inset(foot, 110, 0, 0, 0), maps.scale)
    if shows is None:
        tips = dict.fromkeys(range(len(actions)), "")
        choices = choices_of(options, "action", tips, lambda index: actions[index].name)
        label = f"Q of {actions[options.action].name}"
        context.ui.link_menu("slice action", label, foot.midleft, SMALL, choices, "")
