"""Lines of text as pictures, remembered within a bound on memory."""

from functools import cache, lru_cache

import pygame
from pygame import Surface

from assets import FOLDER
from simulator.ui.toolkit.theme import Colour

MOST_BYTES = 8 * 2**20  # a few screenfuls; changing numbers would fill any amount
_bytes_held = 0


@lru_cache(maxsize=128)
def _font(face: str, pixels: int) -> pygame.Font:
    # Closing any Gymnasium environment may quit pygame, which leaves its fonts unusable.
    pygame.font.init()
    pygame.register_quit(forget_fonts)
    return pygame.Font(FOLDER / "fonts" / face, pixels)


@cache
def lettering(text: str, face: str, pixels: int, colour: Colour) -> Surface:
    global _bytes_held
    picture = _font(face, pixels).render(text, True, colour)
    _bytes_held += picture.get_pitch() * picture.height
    if _bytes_held > MOST_BYTES:
        lettering.cache_clear()
        _bytes_held = 0
    return picture


@lru_cache(maxsize=3000)
def text_width(text: str, face: str, pixels: int) -> int:
    return _font(face, pixels).size(text)[0]


def forget_fonts() -> None:
    """Fonts do not outlive pygame, so a closing window drops them."""
    _font.cache_clear()
