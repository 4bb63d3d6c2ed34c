"""Puts a graph's nodes on the points of a grid, with linked nodes close together."""

import math

import numpy as np

from agents.rule import Array

SHUFFLES, MOST_SHUFFLED = 12, 30  # small graphs are also tried from so many random orders
RELATED = 0.25  # exact in binary, so that no swap gains by rounding alone
CRAMPED = 12  # how much it counts against a grid that its points lie too close


def on_grid(
    linked: Array,
    size: tuple[float, float],
    wanted: tuple[float, float],
    related: Array | None = None,
) -> Array:
    """The column and row of each node. Neighbouring points should lie `wanted` apart.

    Nodes that are `related` are drawn together too, but more weakly than by a link.
    """
    weights = linked * 1.0 if related is None else np.maximum(linked, RELATED * related)
    count, rng = len(linked), np.random.default_rng(0)
    order, spread = _depth_first(linked), _spread(linked)
    shuffles = SHUFFLES if 3 < count <= MOST_SHUFFLED else 0
    best, least = np.zeros((count, 2), int), math.inf
    for cramp, columns, rows in _shapes(count, size, wanted):
        points = np.array([(x, y) for y in range(rows) for x in range(columns)])
        starts = [_snake(order, columns), _sorted(spread, rows, columns)]
        starts += [_sorted(spread[:, ::-1], rows, columns)]
        starts += [rng.permutation(len(points))[:count] for _ in range(shuffles)]
        for start in starts:
            slots, length = _improved(weights, points, start)
            cost = length / max(weights.sum(), 1) + cramp
            if cost < least - 1e-9:
                best, least = points[slots], cost
            if length <= weights.sum():  # every link joins neighbours
                break
    return np.asarray(best - best.min(axis=0))


def _shapes(
    count: int, size: tuple[float, float], wanted: tuple[float, float]
) -> list[tuple[float, int, int]]:
    """The least cramped few. Other things being equal, a row is easiest to read."""
    shapes = []
    for rows in range(1, count + 1):
        columns = math.ceil(count / rows)
        if rows == math.ceil(count / columns):
            room = min(size[0] / columns / wanted[0], size[1] / rows / wanted[1])
            shapes.append((CRAMPED * max(-math.log(room), 0) ** 2 + 0.01 * rows, columns, rows))
    return sorted(shapes)[: 4 if count <= MOST_SHUFFLED else 1]


def _depth_first(linked: Array) -> list[int]:
    """From a node with few links, so that a chain is followed from one end."""
    order: dict[int, None] = {}
    waiting = np.argsort(linked.sum(axis=1), kind="stable")[::-1].tolist()
    while waiting:
        if (node := waiting.pop()) not in order:
            order[node] = None
            waiting += np.flatnonzero(linked[node])[::-1].tolist()
    return list(order)


def _spread(linked: Array) -> Array:
    """Points in a plane whose distances are like those along the links (classical scaling)."""
    count = len(linked)
    hops = np.where(linked, 1.0, count)
    np.fill_diagonal(hops, 0)
    for node in range(count):
        hops = np.minimum(hops, hops[:, node, None] + hops[node])
    centring = np.eye(count) - 1 / count
    vectors = np.linalg.eigh(centring @ hops**2 @ centring)[1][:, [0, min(1, count - 1)]]
    # Signs and last digits differ between computers, and must not decide the picture.
    signs = np.where(np.sqrt(np.arange(count)) @ vectors < 0, -1, 1)
    return np.asarray((vectors * signs).round(6))


def _snake(order: list[int], columns: int) -> Array:
    row, column = np.divmod(np.argsort(order), columns)
    return np.asarray(row * columns + np.where(row % 2, columns - 1 - column, column))


def _sorted(spread: Array, rows: int, columns: int) -> Array:
    slots, across = np.zeros(len(spread), int), np.argsort(spread[:, 0], kind="stable")
    for column in range(columns):
        nodes = across[column * rows : (column + 1) * rows]
        slots[nodes[np.argsort(spread[nodes, 1], kind="stable")]] = (
            np.arange(len(nodes)) * columns + column
        )
    return slots


def _improved(weights: Array, points: Array, start: Array) -> tuple[Array, float]:
    """Swaps pairs for as long as that shortens the links. Returns the slots and total length."""
    count, spare = len(start), len(points) - len(start)
    slots = np.concatenate([start, np.setdiff1d(np.arange(len(points)), start)])
    links, steps = np.pad(weights, (0, spare)), np.abs(points[:, None] - points)
    # A link that would run straight through another point has to go round it.
    lengths = (steps**2).sum(axis=2) + 2.0 * (np.gcd(steps[..., 0], steps[..., 1]) > 1)
    pulls = links @ lengths[slots]  # on each node, were it in each slot
    while True:
        moved = pulls[:, slots] - pulls[np.arange(len(slots)), slots][:, None]
        gains = moved + moved.T + 2 * links * lengths[slots][:, slots]
        one, other = divmod(int(gains.argmin()), len(slots))
        if gains[one, other] >= 0:
            return slots[:count], float(pulls[np.arange(len(slots)), slots].sum())
        pulls += np.outer(links[one] - links[other], lengths[slots[other]] - lengths[slots[one]])
        slots[[one, other]] = slots[[other, one]]
