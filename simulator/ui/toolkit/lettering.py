"""Lines of text as pictures, remembered within a bound on memory."""

from functools import cache, lru_cache

import pygame
from pygame import Surface

from assets import FOLDER
from simulator.ui.toolkit.scripts import stretches
from simulator.ui.toolkit.theme import Colour

MOST_BYTES = 8 * 2**20  # a few screenfuls; changing numbers would fill any amount
_bytes_held = 0


@lru_cache(maxsize=128)
def _font(face: str, pixels: int, script_from_right: str) -> pygame.Font:
    # Closing any Gymnasium environment may quit pygame, which leaves its fonts unusable.
    pygame.font.init()
    pygame.register_quit(forget_fonts)
    font = pygame.Font(FOLDER / "fonts" / face, pixels)
    if script_from_right:
        font.set_script(script_from_right)
        font.set_direction(pygame.DIRECTION_RTL)
    return font


def _parts(text: str, face: str, pixels: int) -> list[tuple[str, pygame.Font]]:
    return [(part, _font(each, pixels, script)) for part, each, script in stretches(text, face)]


def _render(text: str, face: str, pixels: int, colour: Colour) -> Surface:
    own, parts = _font(face, pixels, ""), _parts(text, face, pixels)
    if parts == [(text, own)]:
        return own.render(text, True, colour)
    picture, left = Surface((text_width(text, face, pixels), own.get_height()), pygame.SRCALPHA), 0
    for part, font in parts:
        if width := font.size(part)[0]:
            at = left, own.get_ascent() - font.get_ascent()
            picture.blit(font.render(part, True, colour), at)
            left += width
    return picture


@cache
def lettering(text: str, face: str, pixels: int, colour: Colour) -> Surface:
    global _bytes_held
    picture = _render(text, face, pixels, colour)
    _bytes_held += picture.get_pitch() * picture.height
    if _bytes_held > MOST_BYTES:
        lettering.cache_clear()
        _bytes_held = 0
    return picture


@lru_cache(maxsize=3000)
def text_width(text: str, face: str, pixels: int) -> int:
    return sum(font.size(part)[0] for part, font in _parts(text, face, pixels))


def forget_fonts() -> None:
    """Fonts do not outlive pygame, so a closing window drops them."""
    _font.cache_clear()
