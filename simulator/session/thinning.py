"""Which samples of a curve to keep. Many are taken after each change, so they pile up."""

import numpy as np

from agents.rule import Array
from simulator.engine.history import BUCKET_ENDS


def worth_keeping(steps: Array, badness: Array, now: int, newest: int) -> Array:
    """A mask over samples in order of step.

    It keeps the newest up to `now`, and in each of the record's buckets the first and the worst:
    so the setback after a change still shows.
    """
    buckets = BUCKET_ENDS.searchsorted(steps)
    kept: Array = np.diff(buckets, prepend=-1) != 0
    kept[np.lexsort((-badness, buckets))[kept]] = True
    reached = int(steps.searchsorted(now, side="right"))
    kept[max(reached - newest, 0) : reached] = True
    return kept
