"""The record of DQN's latest update, as the arrays and plain numbers of a checkpoint."""

import math

import numpy as np

from agents.dqn.agent import DQN
from agents.dqn.recipe import Recipe
from agents.dqn.record import UpdateRecord
from agents.dqn.replay import Batch
from agents.dqn.target import Targets
from agents.rule import Array
from simulator.common.errors import require
from simulator.common.settings import Values
from simulator.learners.dqn.settings import SETTINGS

OTHER_ARRAYS = "serials", "weights", "target_weights"


def record_arrays(record: UpdateRecord) -> dict[str, Array]:
    named = record.batch._asdict() | record.targets._asdict()
    named |= {name: getattr(record, name) for name in OTHER_ARRAYS}
    return {f"step_{name}": array for name, array in named.items()}


def record_state_dict(record: UpdateRecord) -> Values:
    return {
        "recipe": record.recipe._asdict(),
        "alpha": float(record.alpha),
        "step": record.step,
        "stored": record.stored,
        "rows": len(record.serials),
    }


def empty_record(state_dict: Values, agent: DQN) -> UpdateRecord:
    """With arrays of the right shapes, for a checkpoint to fill."""
    recipe = Recipe(**state_dict["recipe"])
    alpha, step, stored, rows = (state_dict[each] for each in ("alpha", "step", "stored", "rows"))
    require(math.isfinite(alpha + recipe.gamma) and isinstance(step + stored + recipe.buffer, int))
    require(0 < stored <= min(step, recipe.buffer))
    for setting in SETTINGS:
        if setting.name in Recipe._fields and setting.name != "buffer":  # 1 without replay
            require(setting.parse(getattr(recipe, setting.name)) == getattr(recipe, setting.name))
    require(recipe.batch <= rows <= recipe.batch * agent.shape.actions)
    states = np.zeros((rows, agent.replay.states.shape[1]), np.float32)
    whole, real = np.zeros(rows, np.int64), np.zeros(rows)
    rewards = np.zeros((rows, recipe.n_step))
    batch = Batch(states, whole, rewards, whole.copy(), states.copy(), np.zeros(rows, bool))
    targets = Targets(whole.copy(), real.astype(np.float32), real)
    networks = np.zeros_like(agent.weights), np.zeros_like(agent.weights)
    return UpdateRecord(recipe, alpha, step, stored, batch, whole.copy(), targets, *networks)


def check_record(record: UpdateRecord, actions: int, states: int | None) -> None:
    """`states` is how many a finite world has."""
    batch = record.batch
    require(np.isin([batch.actions, record.targets.next_actions], range(actions)).all())
    require(np.isin(batch.lengths, range(1, record.recipe.n_step + 1)).all())
    require(states is None or np.isin([batch.states, batch.next_states], range(states)).all())
