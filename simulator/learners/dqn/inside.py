"""What DQN shows of its replay buffer and its training."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from agents.dqn.recipe import TARGET, TRAINED, Recipe
from agents.dqn.replay import ReplayBuffer
from agents.dqn.target import Targets, recipe_targets
from agents.rule import Array
from simulator.common.words import plural
from simulator.engine.history import BUCKET_ENDS
from simulator.explain.equation import Equation
from simulator.learners.dqn.equation import sample_equation
from simulator.learners.dqn.training_step import TrainingStep
from simulator.learners.inside import Inside
from simulator.learners.policy import Estimate
from simulator.worlds.base import Action

SAMPLE = 2048  # besides the latest batch
# Long targets cost more to copy, so fewer of them are.
SAMPLED_REWARDS = 3 * SAMPLE


def new_training_log() -> Array:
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
class NetworkInside(Inside):
    trained: Estimate  # w
    recipe: Recipe
    world_actions: tuple[Action, ...]
    training_step: TrainingStep | None  # the latest
    steps_to_training: int

    @cached_property
    def td_errors(self) -> Array:
        return np.asarray(self._targets.targets - self._predictions)

    def explain(self, index: int) -> tuple[str, Equation]:
        equation = sample_equation(
            self.recipe, self.transitions, self._targets, self._predictions, index
        )
        remark = "Among those it last trained on." if self.in_batch[index] else ""
        return self._story(index), equation._replace(remark=remark)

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
