"""A model as one sparse matrix, and the questions about it that need only its graph."""

from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order, dijkstra

from agents.bellman import expectation, possible
from agents.rule import Array
from simulator.worlds.model import TO_START, Model

# γ = 1 is solved as 1 − LEAK. That outweighs rounding, so no policy's equations are singular, and
# the price is that what takes more than about 1 / LEAK steps counts as never happening.
LEAK = 2.0**-46
# One more action, which ends at once. It is forbidden until a solver gives it a reward.
STOP = -1


def reached_from_last(graph: csr_array) -> Array:
    """Which of the other nodes the graph's last one leads to."""
    reached = np.zeros(graph.shape[0], bool)
    reached[breadth_first_order(graph, len(reached) - 1, return_predecessors=False)] = True
    return reached[:-1]


class SparseProblem(NamedTuple):
    """Arrays are indexed [action, state]. One more state, the last, draws a start state."""

    moves: csr_array  # γ P(s′|s,a), in row a × size + s
    rewards: Array  # expected; −∞ forbids the action
    ending: Array  # the chance that the episode ends
    gamma: float

    @classmethod
    def of(cls, model: Model, gamma: float) -> Self:
        gamma = min(gamma, 1 - LEAK)
        states, actions, branches = model.probability.shape
        rewards = np.full((actions + 1, states + 1), -np.inf)
        expected = expectation(model.probability, model.reward)
        rewards[:STOP, :states] = np.where(possible(model.probability), expected, -np.inf).T
        rewards[0, states] = 0
        ending = np.zeros_like(rewards)
        ending[:STOP, :states] = expectation(model.probability, model.terminated).T
        ending[STOP] = 1

        weights = (gamma * model.probability * ~model.terminated).swapaxes(0, 1).ravel()
        there = np.where(model.next_state == TO_START, states, model.next_state)
        counts = np.zeros(rewards.shape, np.int32)
        counts[:STOP, :states], counts[0, states] = branches, len(model.starts)
        draw = states * branches  # where the extra state's one row begins
        moves = csr_array(
            (
                np.insert(weights, draw, np.full(len(model.starts), 1 / len(model.starts))),
                np.insert(there.swapaxes(0, 1).ravel(), draw, model.starts),
                np.insert(counts.cumsum(dtype=np.int32), 0, 0),
            ),
            shape=(rewards.size, states + 1),
        )
        moves.eliminate_zeros()
        return cls(moves, rewards, ending, gamma)

    @property
    def size(self) -> int:
        return int(self.rewards.shape[1])

    @property
    def allowed(self) -> Array:
        return self.rewards > -np.inf

    def only(self, allowed: Array, may_stop: Array | bool) -> Self:
        """With all other actions forbidden, and STOP worth 0 in the states given."""
        rewards = np.where(allowed, self.rewards, -np.inf)
        rewards[STOP] = np.where(may_stop, 0, -np.inf)
        return self._replace(rewards=rewards)

    def q(self, values: Array) -> Array:
        q: Array = (self.moves @ values).reshape(self.rewards.shape)
        q += self.rewards
        return q

    def steps_to(self, head_start: Array, allowed: Array) -> Array:
        """For each state, the least of (steps to s + `head_start[s]`) by allowed actions.

        A move with chance p counts as 1 / p steps. Where no finite head start is in reach: ∞.
        """
        graph = self._backward(head_start, allowed)
        return np.asarray(dijkstra(graph, indices=[self.size])[0, :-1] - 1)

    def _backward(self, head_start: Array, allowed: Array) -> csr_array:
        """The moves reversed, and one more node, the last, which leads to every target."""
        rows = np.flatnonzero(allowed).astype(np.int32)
        back = self.moves[rows].tocsc()
        targets = np.flatnonzero(head_start < np.inf).astype(np.int32)
        return csr_array(
            (
                np.append(self.gamma / np.maximum(back.data, LEAK), head_start[targets] + 1),
                np.append((rows % self.size)[back.indices], targets),
                np.append(back.indptr, np.int32(back.nnz + len(targets))),
            ),
            shape=(self.size + 1, self.size + 1),
        )

    def can_reach(self, targets: Array, allowed: Array) -> Array:
        """Which states have some chance of reaching a target by allowed actions."""
        return reached_from_last(self._backward(np.where(targets, 0, np.inf), allowed))

    def sustainable(self, allowed: Array) -> Array:
        """Those allowed actions after which there is always another to take, or an ending."""
        allowed = allowed.copy()
        back = self.moves.tocsc()
        stuck: Array = np.flatnonzero(~allowed.any(axis=0))
        while len(stuck):
            rows: Array = back[:, stuck].indices
            rows = rows[allowed.flat[rows]]
            allowed.flat[rows] = False
            touched = np.unique(rows % self.size)
            stuck = touched[~allowed[:, touched].any(axis=0)]
        return allowed
