"""Acting by Q over a state's active features, and counting what has been tried."""

from typing import NamedTuple

from numpy.random import Generator

from agents.behaviour import Exploration, explore
from agents.experience import Experience
from agents.features import action_values
from agents.rule import Array
from agents.table import EXIT_ACTION, share_exit


class Acting(NamedTuple):
    q: Array  # [row, action]: a table, or the weights of tiles
    visits: Array
    exploration: Exploration
    has_exits: bool  # an episode's last move is an exit, the same whichever action is named
    values: Array  # scratch, one for each action


def act(acting: Acting, active: Array, epsilon: float, rng: Generator) -> tuple[int, int]:
    values = action_values(acting.q, active, acting.values)
    return explore(acting.exploration, values, acting.visits[active[0]], epsilon, rng)


def note_try(acting: Acting, step: Experience) -> int:
    """Counts the step as a visit, and returns the action under which it is learned."""
    action = EXIT_ACTION if step.terminated and acting.has_exits else step.action
    count(acting.visits, step.state, action)
    share_if_exit(acting, step, acting.visits)
    return action


def count(counts: Array, active: Array, action: int) -> None:
    for tiling in range(len(active)):
        counts[active[tiling], action] += 1


def share_if_exit(acting: Acting, step: Experience, table: Array) -> None:
    if step.terminated and acting.has_exits:
        share_exit(table, step.state[0], EXIT_ACTION)
