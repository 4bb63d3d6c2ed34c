"""The parts of an MDP's graph, drawn on a canvas whose units are the layout's."""

from dataclasses import dataclass

import numpy as np
from pygame import FRect

from agents.rule import Array
from simulator.analysis.graph.detail import LABEL_HEIGHT, Arrow, Detail, shortened
from simulator.analysis.graph.layout import Layout
from simulator.analysis.graph.sheet import Box
from simulator.common.words import brief, compact, fixed, percentage
from simulator.ui.painters.readings import Reading
from simulator.ui.painters.tags import draw_tag, tag_area
from simulator.ui.toolkit.canvas import Canvas, centred
from simulator.ui.toolkit.heat import Scale
from simulator.ui.toolkit.theme import (
    BOLD_NUMBER,
    LABEL,
    NUMBER,
    SMALL,
    STRONG,
    Colour,
    Style,
    mix,
    readable_on,
)

WORDS = LABEL.sized(12)
HEAD = 5.5
DIGIT = 0.6  # the width of one, as a share of the size of its type
SECOND_LINE = 11  # how far from its arrow each line of a two-line label is
TWO_LINES, ONE_LINE = 34, 17  # the least heights of a state that hold so much text


def rect_of(box: Box, grown: float = 0) -> FRect:
    return centred((box.width + 2 * grown, box.height + 2 * grown), (box.x, box.y))


def ring(canvas: Canvas, box: Box, colour: Colour, width: float = 3, gap: float = 1) -> None:
    canvas.outline(rect_of(box, width + gap), colour, width, box.radius + width + gap)


def _plate(canvas: Canvas, box: Box, fill: Colour, edge: Colour) -> None:
    for colour, grown in ((edge, 0), (fill, -1.4)):
        if box.width == box.height == 2 * box.radius:  # which is several times quicker
            canvas.circle(box[:2], box.radius + grown, colour)
        else:
            canvas.box(rect_of(box, grown), colour, box.radius + grown)


def stroke(canvas: Canvas, curve: Array, colour: Colour, width: float) -> None:
    """A thick curve is smoother as a shape than as a line."""
    if width * canvas.scale < 2.5:
        canvas.lines(curve, colour, width)
        return
    along = np.gradient(curve, axis=0)
    reach = width / 2 / (np.hypot(*along.T)[:, None] + 1e-9)
    aside = along[:, ::-1] * (1, -1) * reach
    canvas.sliver(np.vstack([curve + aside, (curve - aside)[::-1]]), colour)


def draw_curve(canvas: Canvas, curve: Array, colour: Colour, width: float = 1.3) -> None:
    """With an arrowhead whose tip is at its end."""
    head = HEAD + width / 2
    clear = curve[np.hypot(*(curve - curve[-1]).T) > 1.3 * head]
    along = curve[-1] - (clear[-1] if len(clear) else curve[0])
    way = along / (np.hypot(*along) + 1e-9)
    neck = curve[-1] - way * head
    if len(clear):
        stroke(canvas, np.vstack([clear, neck]), colour, width)
    canvas.pointer(tuple(neck), tuple(way), head, colour)


def draw_label(canvas: Canvas, arrow: Arrow) -> None:
    if arrow.label and arrow.label.height > LABEL_HEIGHT:
        x, y = arrow.label[:2]
        canvas.text(arrow.chance, (x, y - SECOND_LINE), WORDS, canvas.theme.dim, "centre")
        canvas.text(arrow.reward, (x, y + SECOND_LINE), WORDS, canvas.theme.reward, "centre")
    elif arrow.label:
        theme, gap = canvas.theme, 5 * bool(arrow.chance and arrow.reward)
        first, second = (canvas.width(text, WORDS) for text in (arrow.chance, arrow.reward))
        area = centred((first + gap + second, arrow.label.height - 1), arrow.label[:2])
        canvas.box(area.inflate(4, 0), theme.panel, 4)
        canvas.text(arrow.chance, area.midleft, WORDS, theme.dim)
        canvas.text(arrow.reward, area.midright, WORDS, theme.reward, "right")


def tag_box(canvas: Canvas, box: Box, text: str, colour: Colour) -> None:
    """Under it or, in a stack, beside it."""
    at = rect_of(box, 9).midbottom
    if box.width > 3 * box.height:
        at = box.x + (box.width + canvas.width(text, WORDS)) / 2 + 9, box.y
    draw_tag(canvas, text, at, colour)


def draw_reward(canvas: Canvas, detail: Detail, arrow: Arrow, reward: float) -> None:
    """What this step paid: over the arrow's label if that leaves every value in sight."""
    (x, y), paid = arrow.curve[len(arrow.curve) // 2], brief(reward, signed=True)
    if label := arrow.label:
        x, y = label.x, label.y + SECOND_LINE * (label.height > LABEL_HEIGHT)
    boxes = [rect_of(box) for box in (*detail.actions.values(), *(box for _, box in detail.nodes))]
    ways = [(text, (x, y + down)) for down in (0, -18, 18) for text in (f"r = {paid}", paid)]
    if label and label.height == LABEL_HEIGHT and arrow.chance:  # which stays in sight
        chance = canvas.width(arrow.chance, WORDS)
        whole = chance + (5 + canvas.width(arrow.reward, WORDS)) * bool(arrow.reward)
        beside = x - whole / 2 + chance + 2 + tag_area(canvas, paid, (x, y)).width / 2
        ways = [(paid, (beside, y)), *ways[2:]]
    clear = (way for way in ways if tag_area(canvas, *way).collidelist(boxes) < 0)
    draw_tag(canvas, *next(clear, (paid, ways[0][1])), canvas.theme.reward)


def draw_arrows(canvas: Canvas, detail: Detail) -> None:
    """All of a detail that learning leaves as it is."""
    theme = canvas.theme
    for arrow in detail.arrows.values():
        draw_curve(canvas, arrow.curve, mix(theme.faint, theme.dim, 0.6))
    for arrow in detail.arrows.values():
        draw_label(canvas, arrow)
    for note, box in detail.notes:
        canvas.text(note, box[:2], SMALL, theme.dim, "centre")


def draw_links(canvas: Canvas, layout: Layout) -> None:
    """For a crowded graph: which states lead to which."""
    for curve in layout.link_lines:
        canvas.lines(curve, mix(canvas.theme.line, canvas.theme.faint, 0.2))
    if area := layout.close_up_area:
        canvas.outline(rect_of(area), canvas.theme.line, 1.5, area.radius)


@dataclass
class Values:
    """Draws states and actions with a reading's numbers and colours."""

    canvas: Canvas
    layout: Layout
    reading: Reading
    scale: Scale

    def _fills(self, values: Array, known: Array) -> list[Colour]:
        colours = self.scale.colours(values, self.canvas.theme, known)
        return [(red, green, blue) for red, green, blue in colours.tolist()]

    def _colours(self, fill: Colour | None, known: bool) -> tuple[Colour, Colour]:
        """For a box and its words. With no `fill`, it has no value to show."""
        theme = self.canvas.theme
        if fill is None:
            return theme.control, theme.text
        return fill, readable_on(fill) if known else theme.dim

    def _number(self, value: float | None, known: bool, room: float, style: Style) -> str:
        """An untried action shows the value that it started with, unless that is a secret."""
        if value is None:
            return ""
        if not (known or self.reading.has_starting_values):
            return "?"
        if self.reading.counts:
            return compact(value)
        decimals = min(self.scale.decimals + 1, 3)
        texts = (fixed(value, each) for each in range(decimals, -1, -1))
        fitting = (text for text in texts if len(text) * DIGIT * style.size <= room)
        return next(fitting, None) or compact(value, 2)

    def _name(self, name: str, style: Style, room: float) -> tuple[str, Style]:
        canvas = self.canvas
        if canvas.width(name, style) > room:
            style = style.sized(min(style.size, 11.5))
        texts = (shortened(name, kept) for kept in range(min(len(name), 24), 0, -1))
        return next((text for text in texts if canvas.width(text, style) <= room), ""), style

    def draw_states(self, detail: Detail) -> None:
        canvas, theme, reading, world = (
            self.canvas,
            self.canvas.theme,
            self.reading,
            self.layout.world,
        )
        values, known = reading.of_states(world)
        fills = [] if values is None else self._fills(values, known)
        for state, box in detail.nodes:
            ends = world.terminal[state]
            value = None if values is None or ends else float(values[state])
            fill, ink = self._colours(None if value is None else fills[state], known[state])
            _plate(canvas, box, fill, theme.dim if ends else mix(fill, theme.text, 0.35))
            if ends and box.height >= ONE_LINE:
                canvas.outline(rect_of(box, -4), theme.faint, 1, max(box.radius - 4, 1))
            size = min(14, max(box.height * 0.3, 10.5))
            style = BOLD_NUMBER.sized(size - 0.5)
            value = value if box.height >= TWO_LINES else None
            number = self._number(value, known[state], box.width - 8, style)
            lift = size * 0.6 if number else 0
            if box.height >= ONE_LINE:
                room = box.width - (10 if box.height >= TWO_LINES else 2)
                name, face = self._name(world.label(state), STRONG.sized(size), room)
                canvas.text(name, (box.x, box.y - lift), face, ink, "centre")
            if lift:
                canvas.text(number, (box.x, box.y + lift), style, ink, "centre")
            if reading.wrong is not None and reading.wrong[state]:
                canvas.cross((box.x - box.width * 0.38, box.y - box.height * 0.38), 7, theme.error)

    def draw_headings(self) -> None:
        """For a crowded graph: where each state's best action most likely leads."""
        arrows = self.reading.arrows
        arrows = arrows & (arrows.sum(axis=1) <= 2)[:, None]  # a wide tie points nowhere
        for (state, action), (at, way) in self.layout.headings.items():
            if arrows[state, action]:
                self.canvas.pointer(at, way, 5, self.canvas.theme.text)

    def draw_actions(self, detail: Detail) -> None:
        canvas, theme, reading = self.canvas, self.canvas.theme, self.reading
        ties = np.maximum(reading.arrows.sum(axis=1, keepdims=True), 1)
        chances = reading.arrows / ties if reading.chances is None else reading.chances
        for pair, stem in detail.stems.items():
            weight = float(chances[pair])
            stroke(canvas, stem, mix(theme.faint, theme.text, weight), 1.2 + 2 * weight)
        shown = tuple(np.array(list(detail.actions), int).reshape(-1, 2).T)
        has_values = reading.per_action
        fills = iter(self._fills(reading.values[shown], reading.known[shown]) if has_values else [])
        for pair, box in detail.actions.items():
            value = float(reading.values[pair]) if reading.per_action else None
            known, best = reading.per_action and reading.known[pair], reading.arrows[pair]
            fill, ink = self._colours(next(fills, None), known)
            _plate(canvas, box, fill, mix(fill, theme.text, 0.25 + 0.7 * chances[pair]))
            style, one_line = (BOLD_NUMBER if best else NUMBER).sized(12.5), box.height < 30
            number = self._number(value, known, 48 if one_line else box.width - 6, style)
            if reading.chances is not None:
                number = percentage(reading.chances[pair])
            room = box.width - (62 if one_line and number else 8)
            name = self.layout.world.actions[pair[1]].name
            name, face = self._name(name, (STRONG if best else LABEL).sized(12.5), room)
            if one_line and number:
                canvas.text(name, (box.x - box.width / 2 + 7, box.y), face, ink)
                canvas.text(number, (box.x + box.width / 2 - 6, box.y), style, ink, "right")
            else:
                canvas.text(name, (box.x, box.y - 7.5 * bool(number)), face, ink, "centre")
                canvas.text(number, (box.x, box.y + 7.5), style, ink, "centre")
