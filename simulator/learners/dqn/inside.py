"""A frozen look inside DQN: its target network, its replay buffer and how training has gone.

Taking one only copies. Whatever needs a network is worked out when first read, by the reader.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from agents.dqn.recipe import TARGET, TRAINED, Recipe
from agents.dqn.replay import Batch, ReplayBuffer
from agents.dqn.target import Targets, recipe_targets
from agents.rule import Array
from simulator.common.words import plural
from simulator.engine.history import BUCKET_ENDS
from simulator.explain.equation import Equation
from simulator.learners.dqn.equation import loss_line, network_target_line
from simulator.learners.estimate import NetworkEstimate
from simulator.worlds.base import Action

SAMPLE = 2048  # besides the latest batch
# Long targets cost more to copy, so fewer of them are.
SAMPLED_REWARDS = 3 * SAMPLE
STEP, LOSS, MEAN_Q = range(3)  # columns of `Inside.training`


def new_training_log() -> Array:
    """A row for each bucket of steps: how many updates fell in it, then their sums."""
    return np.zeros((len(BUCKET_ENDS), 4))


def log_update(log: Array, step: int, loss: float, mean_q: float) -> None:
    log[BUCKET_ENDS.searchsorted(step)] += (1, step, loss, mean_q)


def log_until(log: Array, step: int) -> Array:
    return log[: BUCKET_ENDS.searchsorted(step) + 1].copy()


def sample_serials(replay: ReplayBuffer, latest_batch: Array, n_step: int) -> Array:
    """Every 2ᵏ-th stored step, so a growing buffer only thins them; and the latest batch."""
    oldest, most = replay.seen - len(replay), min(SAMPLE, SAMPLED_REWARDS // n_step)
    chunk = 1 << (max(len(replay) - 1, 0) // most).bit_length()
    regular = np.arange(oldest + -oldest % chunk, replay.seen, chunk)
    serials = np.sort(np.concatenate([regular, latest_batch[latest_batch >= oldest]]))
    return serials[np.diff(serials, prepend=-1) > 0]


@dataclass(frozen=True, eq=False)
class Inside:
    """Arrays have a row for each sampled transition, oldest first."""

    trained: NetworkEstimate  # w
    target: NetworkEstimate | None  # w⁻
    recipe: Recipe
    steps: int
    stored: int  # how many transitions the buffer holds now
    serials: Array  # the run's first step is 0
    transitions: Batch
    latest_batch: Array  # serial numbers
    log: Array
    world_actions: tuple[Action, ...]

    @property
    def capacity(self) -> int:
        """1 when replay is off."""
        return self.recipe.buffer

    @property
    def states(self) -> Array:
        """A finite world's have one column: the state's number."""
        return self.transitions.states

    @property
    def actions(self) -> Array:
        return self.transitions.actions

    @cached_property
    def ages(self) -> Array:
        """In steps; the step just taken is 0."""
        return self.steps - 1 - self.serials

    @cached_property
    def in_batch(self) -> Array:
        return np.isin(self.serials, self.latest_batch)

    @cached_property
    def td_errors(self) -> Array:
        """Target minus Q(s,a; w) in the world's units, were each drawn now."""
        errors: Array = self._targets.targets - self._predictions
        return errors

    @cached_property
    def training(self) -> Array:
        """Rows of (step, loss, mean Q). The loss is the optimiser's; Q is in the world's units."""
        used = self.log[self.log[:, 0] > 0]
        means: Array = used[:, 1:] / used[:, :1]
        return means

    def explain(self, index: int) -> tuple[str, Equation]:
        """A sampled transition in words, and its target and loss were it drawn now."""
        target, old = float(self._targets.targets[index]), float(self._predictions[index])
        loss = loss_line(self.recipe, target, old)
        lines = network_target_line(self.recipe, self.transitions, self._targets, index), loss
        change = min(abs(target - old), loss[0].value or 0)
        remark = "In the latest batch." if self.in_batch[index] else ""
        return self._story(index), Equation(lines, target - old, change, remark)

    def _story(self, index: int) -> str:
        age, length = int(self.ages[index]), int(self.transitions.lengths[index])
        when = f"{plural(age, 'step')} ago" if age else "just now"
        story = f"Step {self.serials[index] + 1:,}, {when}: "
        story += f"it {self.world_actions[self.actions[index]].past}"
        if self.transitions.terminated[index]:
            later = f" {plural(length - 1, 'step')} later" if length > 1 else ""
            story += f", and the episode ended{later}"
        return story + "."

    @cached_property
    def _targets(self) -> Targets:
        networks = {TRAINED: self.trained, TARGET: self.target or self.trained}
        return recipe_targets(
            self.transitions, self.recipe, lambda states, name: networks[name].q(states)
        )

    @cached_property
    def _predictions(self) -> Array:
        taken: Array = self.trained.q(self.states)[np.arange(len(self.actions)), self.actions]
        return taken
