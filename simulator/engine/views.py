"""Arrays as the uncompiled loop reads them best."""

from typing import TypeVar

import numpy as np

Parts = TypeVar("Parts")


def viewed(parts: Parts) -> Parts:
    """An array, or a named tuple of them, as memoryviews of the same numbers.

    They give Python's own numbers, whose arithmetic is several times quicker than NumPy's one at
    a time, and no different. They can be indexed only down to a single number.
    """
    if isinstance(parts, np.ndarray):
        return parts.data  # type: ignore[return-value]
    if isinstance(parts, tuple):
        return type(parts)(*map(viewed, parts))
    return parts
