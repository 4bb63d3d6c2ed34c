"""Letters that Qscope's own fonts lack, as in a student's name, and system fonts that have them."""

import unicodedata
from functools import cache

import pygame
import pygame.freetype

from assets import FOLDER

# Of Windows, a Mac and Linux.
SYSTEM_FONTS = (
    "segoeui", "microsoftyahei", "yugothic", "malgungothic", "nirmalaui", "leelawadeeui", "ebrima",
    "arialunicode", "arialunicodems", "hiraginosansgb", "applesdgothicneo",
    "notosanscjksc", "notosanscjkjp", "dejavusans", "freesans", "droidsansfallback",
)  # fmt: skip
# By the first word of a letter's name: the scripts that are read from the right.
FROM_THE_RIGHT = {"ARABIC": "Arab", "HEBREW": "Hebr"}


def _has(face: str, letter: str) -> bool:
    pygame.freetype.init()
    return pygame.freetype.Font(FOLDER / "fonts" / face, 12).get_metrics(letter) != [None]


@cache
def _face_with(letter: str, own: str) -> str | None:
    if letter.isascii() or unicodedata.category(letter)[0] not in "LM" or _has(own, letter):
        return own
    paths = filter(None, map(pygame.font.match_font, SYSTEM_FONTS))
    return next((path for path in paths if _has(path, letter)), None)


def can_draw(text: str, face: str) -> bool:
    return all(_face_with(letter, face) for letter in text)


def stretches(text: str, own: str) -> list[tuple[str, str, str]]:
    """Each part that one face draws, that face, and its script if that is read from the right."""
    if text.isascii():
        return [(text, own, "")]
    parts: list[tuple[str, str, str]] = []
    for letter, following in zip(text, f"{text[1:]} ", strict=True):
        # A space between two words that are read from the right is part of their stretch.
        like = following if letter == " " and parts and parts[-1][2] else letter
        face = _face_with(like, own) or own
        script = (
            "" if face == own else FROM_THE_RIGHT.get(unicodedata.name(like, "?").split()[0], "")
        )
        if parts and parts[-1][1:] == (face, script):
            letter = parts.pop()[0] + letter
        parts.append((letter, face, script))
    return parts
