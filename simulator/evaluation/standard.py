"""What a policy must match for a finite world to count as solved.

Its value alone cannot say. With −1 a step and γ = 0.5, walking the cliff is worth −1.9998 and
standing still for ever −2. So values are compared without what is paid whatever the agent does,
and the policy must also arrive.
"""

import math
from functools import cached_property

import numpy as np

from agents.exploration import action_probabilities, best_actions
from agents.planning import TIE_TOLERANCE
from agents.rule import Array
from simulator.evaluation import exact
from simulator.evaluation.exact_solution import TOLERANCE, reachable_states
from simulator.worlds.model import Model

# Where gains and costs cancel, `_stake` is still this share of their total size.
LEAST_STAKE = 0.2
# Above this γ, the usual reward for ever is so large that taking it away would cost digits.
FAR_SIGHTED = 0.9999
SPARE_STEPS = 50  # that a policy may wander for, besides one for each state
TOO_SMALL = 1e-250  # for the solver to tell from 0

_latest: tuple["Standard", ...] = ()


class Standard:
    def __init__(self, model: Model, gamma: float) -> None:
        self.model, self.gamma = model, gamma
        self._reachable = reachable_states(model._replace(openings=model.starts))
        self._possible = self._reachable[:, None, None] & (model.probability > 0)
        ordinary = np.sort(model.reward[self._possible & ~model.terminated])
        self._usual = float(ordinary[len(ordinary) // 2]) if len(ordinary) else 0.0
        # Measured from the value of the usual reward for ever, a far goal keeps all its digits.
        paid = self._usual if gamma < FAR_SIGHTED else 0.0
        self._idle = paid / (1 - gamma) if paid else 0.0
        extra = model.reward - np.where(model.terminated, self._idle, paid)
        extra[np.abs(extra) < 1e-12 * np.abs(model.reward)] = 0  # only rounding is left
        self._extra = model._replace(reward=extra)
        q = exact.optimal_q(self._extra, gamma)
        self._best = model.start_value(q.max(axis=1))
        self._best_actions = best_actions(q, TIE_TOLERANCE)

    def test(self, policy: Array) -> tuple[Array, bool, bool]:
        """Each state's value; whether the policy is solved; and whether it only fails to arrive."""
        values = exact.policy_values(self._extra, policy, self.gamma)
        good = math.isfinite(self._best) and (
            self.model.start_value(values) >= self._best - TOLERANCE * self._stake - TOO_SMALL
        )
        lost = good and not self._arrives(policy)
        return values + self._idle, good and not lost, lost

    @cached_property
    def _stake(self) -> float:
        """What the tolerance is a share of: the best value, or its gain over idling if less."""
        beyond_usual = self._size(self._extra, self._best)
        if not self._idle:
            return beyond_usual
        whole = self._size(self.model, self._best + self._idle)
        # Rounding must not fail the best policy itself.
        return min(beyond_usual, whole + 1e-9 * beyond_usual)

    def _size(self, model: Model, best: float) -> float:
        sizes = model._replace(reward=np.abs(model.reward))
        policy = action_probabilities(self._best_actions, epsilon=0)
        total = model.start_value(exact.policy_values(sizes, policy, self.gamma))
        return max(abs(best), LEAST_STAKE * total if math.isfinite(total) else 0)

    def _arrives(self, policy: Array) -> bool:
        """From each start: in twice the steps of the quickest best policy, and some to spare.

        Arriving is valued at 1, under a discount so mild that the spare steps cost the
        tolerance. Twice the steps is then the square of the value.
        """
        nothing_to_gain = not (self._extra.reward[self._possible] > 0).any()
        if self._usual >= 0 and nothing_to_gain and not self._stake:
            return True  # going on for ever is as good as any ending
        arriving = self.model._replace(reward=self.model.terminated.astype(float))
        reached = exact.policy_values(arriving, policy, self._arrival_gamma)[self.model.starts]
        return bool((reached >= (1 - TOLERANCE) * self._best_arrival**2 - 1e-12).all())

    @property
    def _arrival_gamma(self) -> float:
        return float((1 - TOLERANCE) ** (1 / (self._reachable.sum() + SPARE_STEPS)))

    @cached_property
    def _best_arrival(self) -> Array:
        model, worse = self.model, ~self._best_actions[:, :, None]
        only_best = model._replace(
            reward=(model.terminated & ~worse).astype(float), terminated=model.terminated | worse
        )
        return np.asarray(exact.optimal_q(only_best, self._arrival_gamma).max(axis=1)[model.starts])


def standard_of(model: Model, gamma: float) -> Standard:
    """Worked out once for each side of a race. Several threads may ask."""
    global _latest
    for each in _latest:
        if each.model is model and each.gamma == gamma:
            return each
    standard = Standard(model, gamma)
    _latest = (*_latest[-1:], standard)
    return standard
