"""Names in scripts that Qscope's own fonts lack, drawn in a font of the system's."""

from functools import lru_cache

import pygame
import pygame.freetype

from assets import FOLDER
from simulator.ui.toolkit.theme import Style

# Of Windows, a Mac and Linux.
SYSTEM_FONTS = (
    "segoeui", "microsoftyahei", "yugothic", "malgungothic", "nirmalaui", "leelawadeeui", "ebrima",
    "arialunicode", "arialunicodems", "hiraginosansgb", "applesdgothicneo",
    "notosanscjksc", "notosanscjkjp", "dejavusans", "freesans", "droidsansfallback",
)  # fmt: skip


@lru_cache(maxsize=32)
def _face_for(text: str, own: str) -> str | None:
    if text.isascii():
        return own
    pygame.freetype.init()
    if None not in pygame.freetype.Font(FOLDER / "fonts" / own, 12).get_metrics(text):
        return own
    paths = filter(None, map(pygame.font.match_font, SYSTEM_FONTS))
    return next(
        (p for p in paths if None not in pygame.freetype.Font(p, 12).get_metrics(text)), None
    )


def can_draw(text: str, style: Style) -> bool:
    return _face_for(text, style.face) is not None


def readable(text: str, style: Style) -> Style:
    """`style`, in a face that has all the letters of `text` if there is one."""
    return style._replace(face=_face_for(text, style.face) or style.face)
