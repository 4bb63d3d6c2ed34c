"""One real training step of a network, frozen. Its reader works out whatever needs a network."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from agents.dqn.recipe import TARGET, Recipe
from agents.dqn.record import UpdateRecord
from agents.dqn.replay import Batch
from agents.dqn.target import recipe_targets
from agents.rule import Array
from simulator.explain.equation import Equation
from simulator.learners.dqn.equation import sample_equation
from simulator.learners.dqn.estimate import NetworkEstimate

MOST_LISTED = 10_000  # steps of a training set


def refits(recipe: Recipe) -> bool:
    """Whether a new network is fitted to the old one's targets and then replaces it."""
    swaps = recipe.target_network == "hard" and recipe.target_every == 1
    return swaps and recipe.batches > 1 and recipe.picked_by == recipe.valued_by == TARGET


class Change(NamedTuple):
    """A network before and after."""

    before: NetworkEstimate
    after: NetworkEstimate

    def in_values(self, states: Array) -> Array:
        """How much V rose in each state."""
        return np.asarray(self.after.state_values(states) - self.before.state_values(states))


@dataclass(frozen=True, eq=False)
class TrainingStep:
    """Arrays have a row for each (x, y) pair, in the order drawn. Q is in world units."""

    record: UpdateRecord
    number: int  # the run's first is 1
    trained: Change  # w
    target: Change  # w⁻
    training_set: tuple[Batch, Array] | None = None  # and its serials, where the recipe refits

    @cached_property
    def whole(self) -> "TrainingStep":
        """With a row for each pair of the training set, if it has one, in place of a batch."""
        if self.training_set is None:
            return self
        batch, serials = self.training_set
        old = self.target.before
        targets = recipe_targets(batch, self.record.recipe, lambda states, _: old.q(states))
        record = self.record._replace(batch=batch, serials=serials, targets=targets)
        return TrainingStep(record, self.number, self.trained, self.target)

    @property
    def weights_used(self) -> int:
        """In finding every Q of one state."""
        shape = self.trained.after.shape
        return shape.size * (shape.actions if shape.action_is_input else 1)

    @cached_property
    def q(self) -> tuple[Array, Array]:
        """Of each row's action, before and after."""
        return self._taken(self.trained)

    @cached_property
    def target_q(self) -> tuple[Array, Array]:
        """The same, by the target network."""
        return self._taken(self.target)

    @cached_property
    def loss(self) -> tuple[float, float]:
        """On these rows, before and after, as the optimiser measures it."""
        recipe = self.record.recipe
        errors = np.abs(self.record.targets.targets - np.array(self.q)) * recipe.reward_scale
        huber = np.where(errors <= 1, errors**2 / 2, errors - 0.5)
        before, after = (errors**2 if recipe.loss == "squared" else huber).mean(axis=1).tolist()
        return before, after

    def equation(self, row: int) -> Equation:
        record = self.record
        return sample_equation(record.recipe, record.batch, record.targets, self.q[0], row)

    def _taken(self, change: Change) -> tuple[Array, Array]:
        batch = self.record.batch
        rows = np.arange(len(batch.actions))
        before, after = (each.q(batch.states)[rows, batch.actions] for each in change)
        return before, after
