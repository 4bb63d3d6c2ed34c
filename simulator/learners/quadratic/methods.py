"""The two ways of changing H: what each keeps between steps, and how it explains one."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from agents import quadratic_q as rule
from agents.experience import Experience
from agents.least_squares_q import NEGLIGIBLE, least_squares_q
from agents.rule import Array, Update
from simulator.common.errors import require
from simulator.common.settings import Values
from simulator.explain.equation import Equation, Term, line, table_equation, target_line
from simulator.learners.quadratic.settings import LEAST_SQUARES, STEP_BY_STEP

NEXT = "max Q(s′,a′)"
KEPT = 200  # transitions, the newest
SMALLEST_Z = 1e-100  # any nearer the origin, |z|² would be lost to rounding


class Tried(NamedTuple):
    """One step, with what the agent saw in place of its states, and H as it was before."""

    step: Experience
    h: Array
    alpha: float
    gamma: float

    @property
    def z(self) -> Array:
        return np.append(self.step.state, self.step.action)

    def update(self, alpha: float) -> Update:
        return rule.quadratic_q(self.h, self.step, alpha, self.gamma)

    def without_update(self, why: str) -> tuple[Update, Equation]:
        update = self.update(0)
        next_term = Term(NEXT, update.next_value, "next")
        target = target_line(update.target, [self.step.reward], self.gamma, next_term)
        same = line(
            Term("kept Q(s,a)", update.old, "result"), "=", Term("Q(s,a)", update.old, "old")
        )
        return update, Equation((target, same), update.td_error, remark=why)


class Method(ABC):
    largest_entry: float  # of H; past it, Q is taken to be growing without bound

    @abstractmethod
    def __init__(self, size: int) -> None:
        """`size` is the length of z."""

    @abstractmethod
    def learn(self, tried: Tried) -> Array | None:
        """The new H, or None if that would be too large."""

    @abstractmethod
    def explain(self, tried: Tried) -> tuple[Update, Equation]:
        """The step that it has just learned from."""

    @abstractmethod
    def arrays(self) -> dict[str, Array]: ...

    @abstractmethod
    def check(self) -> None: ...

    def state_dict(self) -> Values:
        return {}

    def load_state_dict(self, state_dict: Values) -> None:  # noqa: B027
        pass

    def forget(self) -> None:  # noqa: B027
        """The system has changed, so earlier transitions are no longer true."""


class LeastSquares(Method):
    largest_entry = 1e13

    def __init__(self, size: int) -> None:
        self._size = size
        self.transitions = np.zeros((0, 2 * size))  # a row is z, r, x′
        self._fitted: Array | None = None

    def learn(self, tried: Tried) -> Array | None:
        if np.abs(tried.z).max() > SMALLEST_Z:
            row = np.hstack([tried.z, tried.step.reward, tried.step.next_state])
            self.transitions = np.vstack([self.transitions, row])[-KEPT:]
        self._fitted = None
        if len(self.transitions) < self._size:
            return tried.h
        z, reward, after = np.hsplit(self.transitions, [self._size, self._size + 1])
        self._fitted = least_squares_q(tried.h, z, reward[:, 0], after, tried.gamma)
        if self._fitted is None:
            return tried.h
        return self._fitted if np.abs(self._fitted).max() < self.largest_entry else None

    def explain(self, tried: Tried) -> tuple[Update, Equation]:
        count = len(self.transitions)
        if self._fitted is None:
            lacking = "steps" if self._too_few() else "random actions"
            return tried.without_update(f"A fit needs more {lacking}.")
        new = rule.q_value(self._fitted, tried.step.state, tried.step.action)
        update, equation = tried.without_update(f"All {count} kept steps fitted at once.")
        move = line(
            Term("Q(s,a) after", new, "result"), "=", Term("Q(s,a) before", update.old, "old"),
            "+", Term("change by the fit", new - update.old, "result"),
            ";", Term("off target by", new - update.target, "result"),
        )  # fmt: skip
        lines = equation.lines[0], move
        return update._replace(new=new), equation._replace(lines=lines, change=new - update.old)

    def _too_few(self) -> bool:
        """A fit takes a transition for each product of two independent parts of z."""
        if len(self.transitions) < self._size:
            return True
        z = self.transitions[:, : self._size]
        seen = (z / np.linalg.norm(z, axis=1, keepdims=True))[:, :-1]
        parts = int(np.linalg.matrix_rank(seen, tol=NEGLIGIBLE)) + 1
        return len(z) < parts * (parts + 1) // 2

    def arrays(self) -> dict[str, Array]:
        return {"transitions": self.transitions}

    def check(self) -> None:
        sizes = np.abs(self.transitions)
        require(bool((sizes < 1e100).all() and (sizes[:, : self._size].max(1) > SMALLEST_Z).all()))

    def state_dict(self) -> Values:
        return {"transitions": len(self.transitions)}

    def load_state_dict(self, state_dict: Values) -> None:
        require(0 <= state_dict["transitions"] <= KEPT)
        self.transitions = np.zeros((state_dict["transitions"], 2 * self._size))

    def forget(self) -> None:
        self.transitions = self.transitions[:0]


class StepByStep(Method):
    largest_entry = 1e9

    def __init__(self, size: int) -> None:
        self.spread = np.eye(size)

    def learn(self, tried: Tried) -> Array | None:
        z = tried.z
        update = tried.update(rule.damped(tried.alpha, z))
        bent = tried.h + rule.bend(self.spread, z, update.new - update.old)
        if not np.abs(bent).max() < self.largest_entry:
            return None
        self.spread = rule.spread_after(self.spread, z)
        return bent

    def explain(self, tried: Tried) -> tuple[Update, Equation]:
        alpha = rule.damped(tried.alpha, tried.z)
        update = tried.update(alpha)
        equation = table_equation(update, tried.step.reward, alpha, tried.gamma, NEXT)
        remark = "α is made smaller near y = 0." if alpha < tried.alpha else ""
        return update, equation._replace(remark=remark)

    def arrays(self) -> dict[str, Array]:
        return {"spread": self.spread}

    def check(self) -> None:
        require(np.isfinite(self.spread).all() and np.linalg.eigvalsh(self.spread).min() > -1e-9)


METHODS: dict[str, type[Method]] = {LEAST_SQUARES: LeastSquares, STEP_BY_STEP: StepByStep}
