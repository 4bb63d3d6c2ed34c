"""Writing a GIF a frame at a time, so that its length costs no memory."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from pathlib import Path

import numpy as np
from PIL import GifImagePlugin, Image

from agents.rule import Array
from simulator.common.files import written_whole

CLEAR = 255  # the palette entry that lets the frame before show through
EXACT = 128  # the commonest colours stay as they are, or whatever moves would leave streaks
WIDE = 1.8
Frame = tuple[Array, float]  # [row, column, red-green-blue], and the seconds that it stays


def write_gif(path: Path, frames: Iterable[Frame]) -> None:
    """Each frame holds only the pixels that changed, with a palette of its own for them."""
    before = None
    with written_whole(path) as file:
        for pixels, seconds in frames:
            changed = np.ones(pixels.shape[:2], bool) if before is None else _unlike(pixels, before)
            if not changed.any():
                changed[0, 0] = True  # a frame cannot be empty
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


def together(films: Sequence[Iterable[Frame]]) -> Iterator[Frame]:
    """Films side by side, or stacked if they are wide. One that ends first keeps its last frame."""
    latest: dict[int, Array] = {}
    for frames in zip_longest(*films):
        latest |= {index: frame[0] for index, frame in enumerate(frames) if frame}
        height, width, _ = latest[0].shape
        pixels = np.concatenate(list(latest.values()), axis=0 if width > WIDE * height else 1)
        yield pixels, min(frame[1] for frame in frames if frame)


def _unlike(pixels: Array, before: Array) -> Array:
    unlike = pixels != before
    return np.asarray(unlike[:, :, 0] | unlike[:, :, 1] | unlike[:, :, 2])


def _patch(pixels: Array, changed: Array) -> tuple[Image.Image, tuple[int, int]]:
    entries = np.full(changed.shape, CLEAR, np.uint8)
    palette, entries[changed] = _reduced(pixels[changed])
    rows, columns = (np.flatnonzero(changed.any(axis=axis)) for axis in (1, 0))
    patch = Image.fromarray(entries[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1])
    patch.putpalette(palette.ljust(3 * 256, b"\0"))
    return patch, (int(columns[0]), int(rows[0]))


def _reduced(pixels: Array) -> tuple[bytes, Array]:
    """A palette for a list of pixels, and the entry of each."""
    codes = pixels @ np.array([1, 1 << 8, 1 << 16])
    _, firsts, places, counts = np.unique(
        codes, return_index=True, return_inverse=True, return_counts=True
    )
    order = np.argsort(-counts)
    colours, ranks = pixels[firsts[order]], np.argsort(order)[places]
    if len(colours) <= CLEAR:
        return colours.tobytes(), ranks
    rare = Image.fromarray(colours[None, EXACT:]).quantize(CLEAR - EXACT, Image.Quantize.MEDIANCUT)
    entries = np.concatenate([np.arange(EXACT), np.asarray(rare, int)[0] + EXACT])
    return colours[:EXACT].tobytes() + bytes(rare.getpalette() or ()), entries[ranks]
