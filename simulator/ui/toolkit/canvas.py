"""Anti-aliased drawing in layout units, which one scale turns into pixels."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache

import numpy as np
import pygame
from pygame import FRect, Surface

from agents.rule import Array
from simulator.ui.toolkit.lettering import lettering, text_width
from simulator.ui.toolkit.theme import INK, Colour, Style, Theme

Point = tuple[float, float]
Points = Sequence[Point] | Array
OVERSAMPLING = 3
THIN_STROKES = np.array([(0, 0), (1, 0), (0, 1), (-1, 0), (0, -1)])
ALIGN = {"left": 0.0, "centre": 0.5, "right": 1.0}


@lru_cache(maxsize=256)
def _rounded(size: tuple[int, int], radius: int, colour: Colour, alpha: int, edge: int) -> Surface:
    large = Surface((size[0] * OVERSAMPLING, size[1] * OVERSAMPLING), pygame.SRCALPHA)
    large.fill((*colour, 0))
    width, radius = edge * OVERSAMPLING, radius * OVERSAMPLING
    pygame.draw.rect(large, (*colour, alpha), large.get_rect(), width, radius)
    return pygame.transform.smoothscale(large, size)


@lru_cache(maxsize=256)
def _triangle(direction: Point, size: float, colour: Colour) -> Surface:
    across = 2 * math.ceil(size) + 2
    large = Surface((across * OVERSAMPLING,) * 2, pygame.SRCALPHA)
    large.fill((*colour, 0))
    along = pygame.Vector2(direction) * size * OVERSAMPLING
    middle, aside = pygame.Vector2(large.size) / 2, along.rotate(90) * 0.8
    corners = [middle + along, middle - 0.6 * along + aside, middle - 0.6 * along - aside]
    pygame.draw.polygon(large, colour, corners)
    return pygame.transform.smoothscale(large, (across, across))


@lru_cache(maxsize=32)
def _corner_mask(radius: int, colour: Colour) -> Surface:
    mask = Surface((2 * radius, 2 * radius), pygame.SRCALPHA)
    mask.fill((*colour, 255))
    disc = _rounded(mask.size, radius, colour, 255, 0)
    pygame.surfarray.pixels_alpha(mask)[:] = 255 - pygame.surfarray.array_alpha(disc)
    return mask


class Canvas:
    def __init__(self, surface: Surface, scale: float, theme: Theme) -> None:
        self.surface, self.scale, self.theme = surface, scale, theme

    @property
    def rect(self) -> FRect:
        return FRect(0, 0, self.surface.width / self.scale, self.surface.height / self.scale)

    @property
    def visible(self) -> FRect:
        """What is not clipped away."""
        return FRect([each / self.scale for each in self.surface.get_clip()])

    def pixels(self, rect: FRect) -> pygame.Rect:
        left, top = round(rect.left * self.scale), round(rect.top * self.scale)
        right, bottom = round(rect.right * self.scale), round(rect.bottom * self.scale)
        return pygame.Rect(left, top, max(right - left, 0), max(bottom - top, 0))

    def _at(self, point: Point) -> Point:
        return point[0] * self.scale, point[1] * self.scale

    def _length(self, length: float) -> int:
        return max(1, round(length * self.scale))

    def blank(self, size: Point, clear: bool = False) -> "Canvas":
        """Another canvas like this one, to draw on once and paste often."""
        pixels = self._length(size[0]), self._length(size[1])
        surface = Surface(pixels, pygame.SRCALPHA) if clear else Surface(pixels, 0, self.surface)
        return Canvas(surface, self.scale, self.theme)

    def sprite(self, size: Point, zoom: float, paint: Callable[["Canvas"], None]) -> Surface:
        """A smooth transparent picture. `paint` draws it within `size`; it comes out zoomed."""
        large = Canvas(self.surface, self.scale * zoom * OVERSAMPLING, self.theme).blank(size, True)
        paint(large)
        pixels = self._length(size[0] * zoom), self._length(size[1] * zoom)
        return pygame.transform.smoothscale(large.surface, pixels)

    def paste(self, picture: Surface, top_left: Point) -> None:
        self.surface.blit(picture, [round(each) for each in self._at(top_left)])

    def stamp(self, picture: Surface, centre: Point, angle: float = 0, opacity: float = 1) -> None:
        """Paste about a centre, turned anticlockwise by `angle` radians."""
        if angle:
            picture = pygame.transform.rotozoom(picture, math.degrees(angle), 1)
        picture.set_alpha(round(255 * opacity))
        x, y = self._at(centre)
        self.surface.blit(picture, (round(x - picture.width / 2), round(y - picture.height / 2)))

    def image(self, colours: Array, rect: FRect, smooth: bool = False) -> None:
        """Stretch an array of [row, column, red-green-blue] over a rectangle."""
        small, target = pygame.surfarray.make_surface(colours.swapaxes(0, 1)), self.pixels(rect)
        stretch = pygame.transform.smoothscale if smooth else pygame.transform.scale
        small = small.convert(self.surface)
        if target and self.surface.get_clip().contains(target):  # which spares a large copy
            stretch(small, target.size, self.surface.subsurface(target))
        else:
            self.surface.blit(stretch(small, target.size), target)

    @contextmanager
    def clipped(self, rect: FRect) -> Iterator[None]:
        before = self.surface.get_clip()
        self.surface.set_clip(self.pixels(rect).clip(before))
        try:
            yield
        finally:
            self.surface.set_clip(before)

    def fill(self, rect: FRect, colour: Colour) -> None:
        self.surface.fill(colour, self.pixels(rect).clip(self.surface.get_rect()))

    def box(self, rect: FRect, colour: Colour, radius: float = 8, opacity: float = 1) -> None:
        area = self.pixels(rect)
        corner = min(self._length(radius), area.width // 2, area.height // 2)
        if opacity < 1:
            self.surface.blit(_rounded(area.size, corner, colour, round(255 * opacity), 0), area)
            return
        pygame.draw.rect(self.surface, colour, area.inflate(0, -2 * corner))
        for top in (area.top, area.bottom - corner):
            between_corners = area.left + corner, top, area.width - 2 * corner, corner
            pygame.draw.rect(self.surface, colour, between_corners)
        self._corners(area, _rounded((2 * corner, 2 * corner), corner, colour, 255, 0))

    def round_off(self, rect: FRect, behind: Colour, radius: float = 8) -> None:
        """Round the corners of something already drawn."""
        self._corners(self.pixels(rect), _corner_mask(self._length(radius), behind))

    def _corners(self, area: pygame.Rect, disc: Surface) -> None:
        half = disc.width // 2
        for x, from_x in ((area.left, 0), (area.right - half, half)):
            for y, from_y in ((area.top, 0), (area.bottom - half, half)):
                self.surface.blit(disc, (x, y), (from_x, from_y, half, half))

    def outline(self, rect: FRect, colour: Colour, width: float = 1.5, radius: float = 8) -> None:
        area = self.pixels(rect)
        ring = _rounded(area.size, self._length(radius), colour, 255, self._length(width))
        self.surface.blit(ring, area)

    def line(self, start: Point, end: Point, colour: Colour, width: float = 1) -> None:
        self.lines([start, end], colour, width)

    def rule(self, start: Point, end: Point, colour: Colour, dash: float = 0) -> None:
        """A crisp level or upright line, from the top left."""
        first, last = (np.rint(self._at(point)).astype(int).tolist() for point in (start, end))
        along, thickness = int(first[0] == last[0]), self._length(0.8)
        stride = self._length(2 * dash) if dash else max(last[along] - first[along], 1)
        for offset in range(first[along], last[along], stride):
            piece = [*first, thickness, thickness]
            piece[along] = offset
            piece[2 + along] = min(stride // 2 if dash else stride, last[along] - offset)
            pygame.draw.rect(self.surface, colour, piece)

    def lines(self, points: Points, colour: Colour, width: float = 1, closed: bool = False) -> None:
        path, thickness = np.asarray(points, float) * self.scale, width * self.scale
        if thickness < 4:
            # Thin strokes laid side by side are smoother, and quicker, than pygame's thick ones.
            reach = (thickness - 1) / 2
            for offset in THIN_STROKES[: 1 if reach < 0.15 else 5]:
                pygame.draw.aalines(self.surface, colour, closed, (path + reach * offset).tolist())
            return
        corners = path.tolist()
        for start, end in zip(corners, corners[1:] + corners[:closed], strict=False):
            pygame.draw.aaline(self.surface, colour, start, end, round(thickness))
            if len(corners) > 2:
                pygame.draw.aacircle(self.surface, colour, end, (thickness - 1) / 2)

    def polygon(self, points: Points, colour: Colour) -> None:
        path = (np.asarray(points) * self.scale).tolist()
        pygame.draw.polygon(self.surface, colour, path)
        pygame.draw.aalines(self.surface, colour, True, path)

    def sliver(self, points: Points, colour: Colour) -> None:
        """A thin shape, which `polygon` would leave ragged. It is drawn large and shrunk."""
        path = np.asarray(points) * self.scale
        corner = np.floor(path.min(axis=0)) - 1
        size, times = np.ceil(path.max(axis=0) - corner) + 2, math.ceil(3 / self.scale)
        large = Surface((size * times).tolist(), pygame.SRCALPHA)
        large.fill((*colour, 0))
        pygame.draw.polygon(large, colour, ((path - corner + 0.5) * times).tolist())
        self.surface.blit(pygame.transform.smoothscale(large, size.tolist()), corner.tolist())

    def dot(self, radius: float, colour: Colour) -> Surface:
        across = self._length(2 * radius)
        return _rounded((across, across), across, colour, 255, 0)

    def scatter(self, dots: Sequence[Surface], centres: Array) -> None:
        """Many dots of one size at once."""
        if dots:
            corners = (centres * self.scale - dots[0].width / 2).round().tolist()
            self.surface.fblits(zip(dots, corners, strict=True))

    def circle(self, centre: Point, radius: float, colour: Colour, width: float = 0) -> None:
        if radius * self.scale < 3:  # where pygame's circles turn into crosses
            self.stamp(self.dot(radius, colour), centre)
            return
        edge = self._length(width) if width else 0
        pygame.draw.aacircle(self.surface, colour, self._at(centre), radius * self.scale, edge)

    def pointer(self, centre: Point, direction: Point, size: float, colour: Colour) -> None:
        """A triangle that points along a unit direction."""
        heading = round(direction[0], 2), round(direction[1], 2)
        self.stamp(_triangle(heading, round(size * self.scale, 1), colour), centre)

    def cross(self, centre: Point, radius: float, colour: Colour) -> None:
        """A badge that says "wrong"."""
        (x, y), arm = centre, radius * 0.42
        self.circle(centre, radius, colour)
        for side in (-arm, arm):
            self.line((x - arm, y - side), (x + arm, y + side), INK, max(radius / 4, 1))

    def arrow(self, start: Point, end: Point, colour: Colour, width: float = 2) -> None:
        length = math.dist(start, end)
        if length < 1:
            return
        dx, dy = (end[0] - start[0]) / length, (end[1] - start[1]) / length
        head = min(2 + 2 * width, length)
        neck = end[0] - dx * head, end[1] - dy * head
        self.line(start, neck, colour, width)
        self.pointer(neck, (dx, dy), head, colour)

    def width(self, text: str, style: Style) -> float:
        return text_width(text, style.face, self._length(style.size)) / self.scale

    def text(
        self, text: str, at: Point, style: Style, colour: Colour | None = None, align: str = "left"
    ) -> float:
        """One line, with its middle at the height of `at`. Returns its width."""
        if not text:
            return 0
        picture = lettering(text, style.face, self._length(style.size), colour or self.theme.text)
        x, y = self._at(at)
        corner = round(x - picture.width * ALIGN[align]), round(y - picture.height / 2)
        self.surface.blit(picture, corner)
        return picture.width / self.scale

    def shortened(self, text: str, style: Style, room: float) -> str:
        if self.width(text, style) <= room:
            return text
        text = text[: int(room / 3)]
        while text and self.width(text + "…", style) > room:
            text = text[:-1]
        return text.rstrip() + "…"

    def wrap(self, text: str, style: Style, room: float) -> list[str]:
        lines: list[str] = []
        for paragraph in text.split("\n"):
            first, *words = paragraph.split(" ")
            lines.append(first)
            for word in words:
                if self.width(f"{lines[-1]} {word}", style) <= room:
                    lines[-1] += f" {word}"
                else:
                    lines.append(word)
        return [self.shortened(line, style, room) for line in lines]

    def paragraph(
        self, text: str, top_left: Point, room: float, style: Style, colour: Colour | None = None
    ) -> float:
        """Wrapped text. Returns its height."""
        lines, leading = self.wrap(text, style, room), line_height(style)
        for row, line in enumerate(lines):
            self.text(line, (top_left[0], top_left[1] + (row + 0.5) * leading), style, colour)
        return len(lines) * leading


def centred(size: Point, centre: Point) -> FRect:
    return FRect((0, 0), size).move_to(center=centre)


def line_height(style: Style) -> float:
    return style.size * 1.42


def inset(rect: FRect, left: float, top: float, right: float, bottom: float) -> FRect:
    width, height = max(rect.width - left - right, 1), max(rect.height - top - bottom, 1)
    return FRect(rect.left + left, rect.top + top, width, height)


def between(start: float, end: float, share: float) -> float:
    return start + (end - start) * share


def eased(share: float) -> float:
    share = min(max(share, 0), 1)
    return share * share * (3 - 2 * share)
