"""What one update was made from, kept so that it can be shown. Learning never reads it."""

from typing import NamedTuple

from agents.dqn.recipe import Recipe
from agents.dqn.replay import Batch
from agents.dqn.target import Targets
from agents.rule import Array


class UpdateRecord(NamedTuple):
    """The weights after it are the agent's own, until the next update."""

    recipe: Recipe
    alpha: float
    step: int  # how many steps had been taken
    stored: int  # how many of them the buffer held
    batch: Batch  # the last, if there were several
    serials: Array  # of each row's step; the run's first is 0
    targets: Targets
    weights: Array  # w and w⁻ before the update
    target_weights: Array
