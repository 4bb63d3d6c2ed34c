"""What can be reached from the start of a map, and so whether anything can be won."""

import numpy as np

from simulator.worlds.base import Array
from simulator.worlds.gridmap import Cell, GridMap
from simulator.worlds.gridworld.moves import moves_on
from simulator.worlds.model import TO_START, Model


def _reached(next_state: Array, taken: Array, starts: Array) -> Array:
    """For each state, whether the moves marked in `taken` lead to it."""
    from scipy.sparse import csr_array  # scipy is slow to load
    from scipy.sparse.csgraph import breadth_first_order

    size = len(next_state)
    # One more state leads to every start.
    sources = np.append(np.nonzero(taken)[0], np.full(len(starts), size))
    targets = np.append(next_state[taken], starts)
    graph = csr_array((np.ones(len(sources)), (sources, targets)), (size + 1, size + 1))
    reached = np.zeros(size + 1, bool)
    reached[breadth_first_order(graph, size, return_predecessors=False)] = True
    return reached[:size]


def cells_reached(layout: GridMap) -> Array:
    """By plain moves, to decide how a file was meant before its settings are known."""
    cells, landing = layout.cells.ravel(), moves_on(layout).landing
    walking = np.broadcast_to(np.isin(cells, (Cell.FLOOR, Cell.START))[:, None], landing.shape)
    return _reached(landing, walking, np.flatnonzero(cells == Cell.START)).reshape(layout.shape)


def why_nothing_to_win(layout: GridMap, model: Model, steps_cost: bool) -> str:
    """Empty if something can be won. Where steps cost, to end the episode is a win."""
    possible = model.probability > 0
    going_on = possible & ~model.terminated & (model.next_state != TO_START)
    possible &= _reached(model.next_state, going_on, model.starts)[:, None, None]
    if (model.reward[possible] > 0).any():
        return ""
    goals = layout.rewards.ravel() > 0
    if goals[model.next_state[possible & (model.next_state != TO_START)]].any():
        return ""
    if goals.any():
        cause = "no goal can be reached from the start."
        cause += " Open a way to one." if (layout.cells == Cell.FLOOR).any() else ""
    elif not steps_cost:
        cause = "no reward above 0 can be reached. Add a goal: G, or a number above 0."
    elif model.terminated[possible].any():
        return ""
    else:
        cause = "every step costs, and no end can be reached. Add a goal, or open a way to one."
    return f"Nothing can be won on this map: {cause}"
