"""How a run learns, where that has changed between versions. A saved run keeps its own."""

from typing import NamedTuple


class Conventions(NamedTuple):
    """These are not settings: every new run has the defaults."""

    one_exit: bool = True  # a terminal state has one value, not one for each action
    round_alpha: bool = True  # a falling α takes only values of two significant figures
