"""Random maps, and the rules of a gridworld written again one step at a time."""

import numpy as np
from hypothesis import strategies as st

from simulator.worlds.gridmap import Cell, GridMap, Jump


@st.composite
def layouts(draw, rewards):
    rows, columns = draw(st.integers(1, 5)), draw(st.integers(1, 5))

    def each_cell(values):
        count = rows * columns
        return np.reshape(draw(st.lists(values, min_size=count, max_size=count)), (rows, columns))

    cells = each_cell(st.sampled_from([Cell.FLOOR, Cell.FLOOR, *Cell]))
    cells.flat[draw(st.integers(0, cells.size - 1))] = Cell.START

    def places(*kinds):
        return st.sampled_from([tuple(at) for at in np.argwhere(np.isin(cells, kinds)).tolist()])

    jump = st.builds(
        Jump, places(Cell.FLOOR, Cell.START), places(Cell.FLOOR, Cell.START, Cell.TERMINAL), rewards
    )
    jumps = draw(st.lists(jump, max_size=2, unique_by=lambda each: each.source))
    wind = draw(st.lists(st.integers(-3, 3), min_size=columns, max_size=columns))
    return GridMap(cells, each_cell(rewards), np.array(wind), tuple(jumps))


def walk(layout, place, direction):
    """Where a move ends, and whether the edge stopped it."""
    down, right = [(-1, 0), (0, 1), (1, 0), (0, -1)][direction]
    down -= layout.wind[place[1]]
    at_edge = False
    for step in [(0, right)] + [(np.sign(down), 0)] * abs(down):
        row, column = place[0] + step[0], place[1] + step[1]
        if not (0 <= row < layout.shape[0] and 0 <= column < layout.shape[1]):
            at_edge = True
        elif layout.cells[row, column] != Cell.WALL:
            place = row, column
    return place, at_edge


def outcomes(layout, values, place, action):
    """Every (chance, reward, next place or None for the end)."""
    on_leaving = values["reward_on"] == "leaving"
    if layout.cells[place] not in (Cell.FLOOR, Cell.START):
        yield 1, layout.rewards[place] * on_leaving, None
        return
    starts = [tuple(at) for at in np.argwhere(layout.cells == Cell.START)]
    slip = values["slip"]
    for turn, chance in ((0, 1 - slip), (1, slip / 2), (3, slip / 2)):
        there, at_edge = walk(layout, place, (action + turn) % 4)
        reward = values["step_reward"] + at_edge * values["edge_reward"]
        for jump in layout.jumps:
            if jump.source == place:
                there, reward = jump.target, jump.reward
        if layout.cells[there] == Cell.CLIFF:
            yield from ((chance / len(starts), -100, start) for start in starts)
        elif layout.cells[there] == Cell.TERMINAL and not on_leaving:
            yield chance, reward + layout.rewards[there], None
        else:
            yield chance, reward, there


def naive_q(layout, values):
    """Q* by plain value iteration: a row for each cell but the walls."""
    places = [tuple(at) for at in np.argwhere(layout.cells != Cell.WALL)]
    rewards, moves = np.zeros((len(places), 4)), np.zeros((len(places), 4, len(places)))
    for state, action in np.ndindex(rewards.shape):
        for chance, reward, there in outcomes(layout, values, places[state], action):
            rewards[state, action] += chance * reward
            if there is not None:
                moves[state, action, places.index(there)] += chance
    q = rewards
    for _ in range(600):
        q = rewards + values["gamma"] * moves @ q.max(axis=1)
    return q
