"""An earlier run's learning curve, drawn faintly to compare with."""

from typing import NamedTuple

import numpy as np

from simulator.engine.history import Record
from simulator.run.marks import Mark


class ReferenceCurve(NamedTuple):
    name: str
    record: Record
    marks: tuple[Mark, ...]

    def same_as(self, other: "ReferenceCurve") -> bool:
        return np.array_equal(self.record.buckets, other.record.buckets)
