"""Maps of slices through the policy, and any values, on a continuous world."""

from functools import cached_property, partial

import numpy as np
from pygame import FRect

from agents.rule import Array
from simulator.common.words import brief, fixed
from simulator.evaluation.slices import (
    VISITED,
    advantage_range,
    experienced,
    label_point,
    slice_through,
    usual_range,
)
from simulator.session.snapshot import RunView
from simulator.ui.context import Context
from simulator.ui.parts.slice_axes import SliceAxes
from simulator.ui.parts.slice_tiles import outline_tiles, rows_in_view, tilings_of
from simulator.ui.toolkit.canvas import Canvas, Point, centred, inset
from simulator.ui.toolkit.contours import draw_contours
from simulator.ui.toolkit.hatching import hatch, hatch_key
from simulator.ui.toolkit.heat import Scale, colour_bar
from simulator.ui.toolkit.plot import NOTE, TICK
from simulator.ui.toolkit.screen import HitArea, on_arrows
from simulator.ui.toolkit.theme import INK, SERIES, SMALL, WHITE, Colour, mix, readable_on, rgb
from simulator.ui.toolkit.widgets import choices_of

POLICY, VALUE = -2, -1  # what a map shows; otherwise the number of an action
ACTION_COLOURS = (*SERIES, rgb("#9a6bff"))
KEY_ROW = 15
UNSURE = "unsure"
LEAST_NAMED = 0.1  # of the way from an even chance to certainty
CONTOURS_APART = 28  # layout units, were they spread evenly over a map
ROOM_FOR_A_NUMBER = 38, 15  # in a bin
ACTION_MAPS = {
    True: "Advantage: an action's Q minus the mean Q of the actions, in the same state.",
    False: "Q itself: the reward expected from taking an action there, and the best ones after it.",
}
CHANCE, CHANCE_MAPS = "% chance", "π(a|s): the chance that it takes each action, in per cent."


def unvisited_name(run: RunView) -> str:
    """A table counts every visit. A network has only what its replay buffer still holds."""
    return "little or no experience" if run.inside else "never visited"


def has_values(run: RunView) -> bool:
    """Whether it learns V, by itself or as the best Q."""
    return bool(run.estimate) or run.policy.learned_v(np.array([run.state])) is not None


def has_action_maps(run: RunView) -> bool:
    """Whether it learns a Q or a probability for each action."""
    return bool(run.estimate) or run.policy.chances(np.array([run.state])) is not None


def draw_ring(canvas: Canvas, centre: Point, radius: float = 6) -> None:
    canvas.circle(centre, radius + 1, INK, 4)
    canvas.circle(centre, radius, WHITE, 2)


class SliceMaps(SliceAxes):
    """One slice, drawn as any number of maps."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        axes, inside = self.options.axes, context.run.inside
        target = inside.target if inside and self.options.of_target else None
        policy, spans = target or context.run.policy, (self.across, self.up)
        self.cut = slice_through(self.world, policy, self.state, axes, spans)
        self._experience = self.cut.known.max(axis=2) * 1.0
        if inside:
            self._experience = experienced(inside.states, self.cut, axes)
        self._visited = (self.cut.known > 0) & (self._experience >= VISITED)[..., None]

    @cached_property
    def _values(self) -> Array:
        assert self.cut.values is not None
        return self.cut.values

    @cached_property
    def _action_values(self) -> Array:
        if self.cut.chances is not None:
            return 100 * self.cut.chances
        assert self.cut.q is not None
        return self.cut.advantages if self.options.advantage else self.cut.q

    @cached_property
    def scale(self) -> Scale:
        """Of V. Tiles smooth out rare extremes, so there it spans all that was visited."""
        visited = self._visited.any(axis=2)
        whole = tilings_of(self.context) and visited.any()
        usual = self._values[visited] if whole else usual_range(self._values, visited)
        return self.context.steady_range("slices", usual, self.options.axes)

    @cached_property
    def action_scale(self) -> Scale:
        """Shared by the maps of all the actions. Advantages have 0 in the middle."""
        if self.cut.chances is not None:
            return Scale(0, 100)
        options = self.options
        fit = advantage_range if options.advantage else usual_range
        usual = fit(self._action_values, self._visited)
        return self.context.steady_range("action slices", usual, options.axes, options.advantage)

    def draw_value_bar(self, rect: FRect) -> None:
        drawn = self._values[self.cut.known.any(axis=2)]
        colour_bar(self.context.canvas, rect, self.scale, values=drawn)

    def draw_action_bar(self, rect: FRect, label: str = "") -> None:
        drawn = self._action_values[self.cut.known > 0]
        colour_bar(self.context.canvas, rect, self.action_scale, label, values=drawn)

    def action_colour(self, action: int) -> Colour:
        """Doing nothing is grey, so that the colours are where the agent acts."""
        idle = [each.idle for each in self.world.actions]
        rest = idle.index(True) if any(idle) else len(idle)
        if action == rest:
            return self.context.theme.wall
        return ACTION_COLOURS[(action - (action > rest)) % len(ACTION_COLOURS)]

    def draw_map(self, rect: FRect, shows: int) -> None:
        if shows == POLICY:
            self._draw_policy(rect)
        elif shows == VALUE:
            self._draw_values(rect, self._values, self.cut.known.max(axis=2), self.scale)
        else:
            values, known = self._action_values[:, :, shows], self.cut.known[:, :, shows]
            # Differences between sums of tiles are too jagged for lines.
            jagged = self.cut.q is not None and self.options.advantage and tilings_of(self.context)
            self._draw_values(rect, values, known, self.action_scale, lined=not jagged)
        self.draw_markers(rect)
        probe, readout = partial(self.probe_at, rect), partial(self._readout, rect)
        name = f"slice {shows} {rect.topleft}"
        x, y = self.points_of(np.array(self.probed_state or self.state), rect)[0]
        dx, dy = rect.width / 24, rect.height / 24
        key = on_arrows(lambda right, down: probe((x + right * dx, y + down * dy)))
        hit_area = HitArea(name, rect, press=probe, drag=probe, readout=readout, key=key)
        self.context.ui.control(hit_area, 2)

    def _draw_colours(self, rect: FRect, colours: Array, known: Array) -> None:
        canvas, smooth = self.context.canvas, not self.cut.binned
        colours[~known] = canvas.theme.panel
        canvas.image(colours, rect, smooth)
        hatch(canvas, rect, 1 - self._experience * known, smooth)
        if features := tilings_of(self.context):  # here, so that names and numbers lie over them
            rows = rows_in_view(self.context, features, self.live)
            points_of = partial(self.points_of, rect=rect)
            with canvas.clipped(rect):
                outline_tiles(canvas, features, rows, points_of, canvas.theme.old)

    def _draw_policy(self, rect: FRect) -> None:
        seen, best = self.cut.known.max(axis=2), self.cut.chosen
        palette = [self.action_colour(each) for each in range(best.shape[2])]
        colours = np.array(palette, np.uint8)[best.argmax(axis=2)]
        if self.cut.chances is None:
            colours[best.sum(axis=2) > 1] = self.context.theme.text
        else:  # the colour fades as the likeliest action's chance nears that of any other
            even, neutral = 1 / len(palette), self.context.theme.control
            sureness = (self.cut.chances.max(axis=2, keepdims=True) - even) / max(1 - even, even)
            strength, best = np.sqrt(sureness.clip(0, 1)), best & (sureness > LEAST_NAMED)
            colours = (strength * colours + (1 - strength) * neutral).round().astype(np.uint8)
        self._draw_colours(rect, colours, seen)
        for index, action in enumerate(self.world.actions):
            self._name_region(rect, action.name, best[:, :, index] & seen & (best.sum(axis=2) == 1))
        if self.cut.chances is not None:
            self._name_region(rect, UNSURE, seen & ~best.any(axis=2))

    def _draw_values(
        self, rect: FRect, values: Array, known: Array, scale: Scale, lined: bool = True
    ) -> None:
        canvas, theme = self.context.canvas, self.context.theme
        colours = scale.colours(values, theme)
        self._draw_colours(rect, colours, known)
        if self.cut.binned:  # a bin has one value throughout, so no line runs across it
            self._write_bins(rect, values, known, colours)
        if self.cut.binned or not lined:
            return
        most = int(np.clip(min(rect.size) / CONTOURS_APART + 1, 4, 10))
        values, ring = np.where(known, values, np.nan), self._ring_in(rect)
        draw_contours(canvas, rect, values, scale, most, mix(theme.dim, theme.text, 0.4), [ring])

    def _ring_in(self, rect: FRect) -> FRect:
        return centred((14, 14), tuple(self.points_of(self.live, rect)[0]))

    def _write_bins(self, rect: FRect, values: Array, known: Array, colours: Array) -> None:
        canvas, (width, height) = self.context.canvas, np.divide(rect.size, values.shape[::-1])
        if width < ROOM_FOR_A_NUMBER[0] or height < ROOM_FOR_A_NUMBER[1]:
            return
        for row, column in np.argwhere(known).tolist():
            if canvas.width(text := brief(values[row, column], 2), TICK) < width - 2:
                at = rect.left + (column + 0.5) * width, rect.top + (row + 0.5) * height
                canvas.text(text, at, TICK, readable_on(colours[row, column].tolist()), "centre")

    def draw_hatch_key(self, at: Point) -> float:
        """Returns its width. An agent that keeps no record of its visits has no stripes."""
        run = self.context.run
        if not run.inside and run.policy.visits(np.array([self.state])) is None:
            return 0
        return hatch_key(self.context.canvas, at, unvisited_name(run))

    def _name_region(self, rect: FRect, name: str, region: Array) -> None:
        """So that colour is not all that tells them apart."""
        canvas = self.context.canvas
        if shares := label_point(region):
            at = rect.left + shares[0] * rect.width, rect.top + shares[1] * rect.height
            label = centred((canvas.width(name, NOTE) + 8, 15), at)
            if label.colliderect(ring := self._ring_in(rect)):
                label.bottom = ring.top - 2
            label = label.clamp(rect)
            canvas.box(label, INK, 4, opacity=0.55)
            canvas.text(name, label.center, NOTE, WHITE, "centre")

    def draw_markers(self, rect: FRect) -> None:
        canvas = self.context.canvas
        marker = tuple(self.points_of(self.live, rect)[0])
        with canvas.clipped(rect):
            draw_ring(canvas, marker)
            if probed := self.probed_state:
                x, y = self.points_of(np.array(probed), rect)[0]
                for size, colour in ((9, INK), (6.5, WHITE)):
                    diamond = [(x - size, y), (x, y - size), (x + size, y), (x, y + size)]
                    canvas.polygon(diamond, colour)

    def _readout(self, rect: FRect, point: Point) -> str:
        cut = self.cut
        cell = cut.cell_at((point[0] - rect.left) / rect.width, (point[1] - rect.top) / rect.height)
        where = (
            f"{axis.symbol} = {fixed(cut.states[cell][index], 0 if axis.whole else axis.decimals)}"
            for index, axis in zip(self.options.axes, (cut.across, cut.up), strict=True)
        )
        lines = [", ".join(where)]
        for index, action in enumerate(self.world.actions):
            best = "  ← best" if cut.chosen[cell][index] else ""
            if not cut.known[cell][index]:
                lines.append(f"{action.name}: never tried")
            elif cut.chances is not None:
                lines.append(f"π({action.name}) = {cut.chances[cell][index]:.1%}")
            elif cut.q is None:
                lines.append(action.name + best)
            else:
                decimals = max(self.scale.decimals + 1, self.action_scale.decimals)
                value = fixed(cut.q[cell][index], decimals)
                if self.options.advantage:
                    value += (
                        f", advantage {fixed(self._action_values[cell][index], decimals, True)}"
                    )
                lines.append(f"Q({action.name}) = {value}{best}")
        if cut.q is None and cut.values is not None:
            lines.append(f"V = {fixed(cut.values[cell], self.scale.decimals + 1)}")
        if self.context.run.inside and self._experience[cell] < VISITED:
            lines.append("Striped: it remembers nothing near here, so this is a guess.")
        return "\n".join(lines)

    def draw_key(self, at: Point, room: float, growing: int) -> float:
        """The policy's colours. Returns the height of any more rows: below, or above if −1."""
        canvas, actions = self.context.canvas, self.world.actions
        key = [(action.name, self.action_colour(index)) for index, action in enumerate(actions)]
        if self.cut.chances is not None:
            key.append((UNSURE, self.context.theme.control))
        elif self.cut.binned or self.cut.q is None:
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
            swatch = FRect(left, y - 5, 10, 10)
            if name == UNSURE:  # too near the panel's colour to show without an edge
                canvas.box(swatch, self.context.theme.dim, 2)
                swatch = swatch.inflate(-2, -2)
            canvas.box(swatch, colour, 2)
            canvas.text(name, (left + 13, y), NOTE, self.context.theme.dim)
        return extra


def draw_one_slice(shows: int | None, context: Context, rect: FRect) -> None:
    """The policy, V, or (given None) the values of an action that the user chooses."""
    maps = SliceMaps(context)
    area, foot = inset(rect, 46, 0, 0, 42), FRect(rect.left, rect.bottom - 16, rect.width, 16)
    options, actions = maps.options, maps.world.actions
    key_width = maps.draw_hatch_key((foot.left + 4, foot.centery))
    if shows == VALUE:
        maps.draw_value_bar(inset(foot, key_width + 12, 0, 0, 0))
    elif key_width:
        foot.y -= KEY_ROW + 2
        area.height -= KEY_ROW + 2
    if shows == POLICY:
        area.height -= maps.draw_key((foot.left + 4, foot.centery), foot.width, growing=-1)
    maps.draw_map(area, options.action if shows is None else shows)
    maps.draw_axes(area)
    if shows is None:
        tips = dict.fromkeys(range(len(actions)), "")
        choices = choices_of(options, "action", tips, lambda index: actions[index].name)
        name, tip = CHANCE, CHANCE_MAPS
        if maps.cut.chances is None:
            choices += choices_of(options, "advantage", ACTION_MAPS, action_map_name)
            name, tip = action_map_name(options.advantage), ACTION_MAPS[options.advantage]
        label = f"{name} of {actions[options.action].name}"
        label = context.canvas.shortened(label, SMALL, foot.width / 2)
        menu = context.ui.link_menu("slice action", label, foot.midleft, SMALL, choices, tip)
        maps.draw_action_bar(inset(foot, menu.width + 4, 0, 0, 0))


def action_map_name(advantage: bool) -> str:
    return "Advantage" if advantage else "Q"
