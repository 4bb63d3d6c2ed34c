"""Writing a GIF a frame at a time, so that its length costs no memory."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
from PIL import GifImagePlugin, Image

from agents.rule import Array
from simulator.files import written_whole

CLEAR = 255  # the palette entry that lets the frame before show through
Frame = tuple[Array, float]  # [row, column, red-green-blue], and the seconds that it stays


def write_gif(path: Path, frames: Iterable[Frame]) -> None:
    """Each frame holds only the pixels that changed, with a palette of its own for them."""
    before = None
    with written_whole(path) as file:
        for pixels, seconds in frames:
            changed = np.ones(pixels.shape[:2], bool) if before is None else _unlike(pixels, before)
            changed[0, 0] |= not changed.any()  # a frame cannot be empty
            patch, corner = _patch(pixels, changed)
            if before is None:
                file.writelines(GifImagePlugin.getheader(patch.copy(), info={"loop": 0})[0])
            chunks = GifImagePlugin.getdata(
                patch, corner, duration=round(seconds * 1000), transparency=CLEAR, disposal=1,
                include_color_table=True,
            )  # fmt: skip
            file.writelines(chunks)
            before = pixels
        file.write(b";")


def _unlike(pixels: Array, before: Array) -> Array:
    unlike = pixels != before
    return np.asarray(unlike[:, :, 0] | unlike[:, :, 1] | unlike[:, :, 2])


def _patch(pixels: Array, changed: Array) -> tuple[Image.Image, tuple[int, int]]:
    # Each colour counts once, or wide backgrounds would take the palette from small bright things.
    codes, places = np.unique(pixels[changed] @ np.array([1, 1 << 8, 1 << 16]), return_inverse=True)
    colours = (codes[None, :, None] >> np.array([0, 8, 16]) & 255).astype(np.uint8)
    reduced = Image.fromarray(colours).quantize(CLEAR, Image.Quantize.MEDIANCUT)
    entries = np.full(changed.shape, CLEAR, np.uint8)
    entries[changed] = np.asarray(reduced)[0, places]
    rows, columns = (np.flatnonzero(changed.any(axis=axis)) for axis in (1, 0))
    patch = Image.fromarray(entries[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1])
    patch.putpalette(bytes(reduced.getpalette() or ()).ljust(3 * 256, b"\0"))
    return patch, (int(columns[0]), int(rows[0]))
