"""Double Q-learning: its two tables, its defaults, and which table did what in an update."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from numpy.random import Generator

from agents import double_q
from agents.double_q import DoubleQ
from agents.experience import Experience
from agents.rule import Array, Update
from agents.step_size import Counts
from simulator.common.settings import Values
from simulator.engine.loop import AgentFunctions, LoopResult, LoopStart
from simulator.explain.equation import table_equation
from simulator.explain.step import Explanation
from simulator.learners import over_features
from simulator.learners.base import AgentKind
from simulator.learners.over_features import FeatureLearner, alpha_remark, borrowed
from simulator.learners.policy import Estimate, Part
from simulator.learners.table import defaults as table
from simulator.learners.table.estimate import TableEstimate
from simulator.learners.table.learner import too_many_cells
from simulator.learners.tiles.defaults import tile_defaults
from simulator.learners.tiles.estimate import estimate_of
from simulator.learners.tuning import Tuning
from simulator.worlds.world import World

NAMES = "Q₁", "Q₂"
ABOUT = "One of its two tables. Each learns from about half of the steps, and Q is their mean."


@dataclass(frozen=True, eq=False)
class TwoTables(TableEstimate):
    """Their mean, with the tables themselves as its parts."""

    tables: tuple[TableEstimate, ...] = field(default=(), kw_only=True)

    @property
    def parts(self) -> Mapping[str, Part]:
        return {name: Part(ABOUT, each) for name, each in zip(NAMES, self.tables, strict=True)}

    @property
    def nbytes(self) -> int:
        return 3 * self.values.nbytes

    def arrays(self) -> dict[str, Array]:
        return super().arrays() | {
            f"{name}_{number}": array
            for number, each in enumerate(self.tables, start=1)
            for name, array in each.arrays().items()
        }


class DoubleQLearner(FeatureLearner):
    def __init__(self, world: World, values: Values, rng: Generator) -> None:
        functions = AgentFunctions(double_q.choose, double_q.learn, rule=double_q.double_q)
        super().__init__(functions, world, values, rng)

    def _allocate_own(self, q: Array) -> None:
        self._tables = np.stack([q, q])
        shape = self._tables.shape
        self._counts = Counts(np.zeros(shape, np.int64), np.zeros(shape, np.int64))

    def _weights(self) -> dict[str, Array]:
        return super()._weights() | {"tables": self._tables}

    @property
    def _agent(self) -> DoubleQ:
        return DoubleQ(self._acting, self._tables, self._counts, self._gamma)

    def policy(self, frozen: bool = True) -> Estimate:
        q, visits = self._acting.q, self._acting.visits
        if not self.world.finite:
            return estimate_of(self._encoder, q, visits, frozen)
        q, visits, tables, updates = (
            np.array(each, copy=frozen) for each in (q, visits, self._tables, self._counts.visits)
        )
        return TwoTables(q, visits, tables=tuple(map(TableEstimate, tables, updates)))

    def step(self, start: LoopStart) -> tuple[LoopResult, Explanation]:
        explanations = []

        def watched(
            agent: DoubleQ, coin: int, step: Experience, action: int, alpha: float, rng: Generator
        ) -> tuple[Update, int]:
            update, next_action = double_q.double_q(agent, coin, step, action, alpha, rng)
            explanations.append(self._explain(coin, step, action, alpha, update, next_action))
            return update, next_action

        return self._run_with(start, rule=watched), explanations[0]

    def _explain(
        self, coin: int, step: Experience, action: int, alpha: float, update: Update, chosen: int
    ) -> Explanation:
        own, other = NAMES[coin], NAMES[1 - coin]
        remark, symbol = f"The coin gave this step to {own}.", None
        if not step.terminated:
            name, symbol = self.world.action_name(step.next_state[0], chosen), f"{other}(s′,a′)"
            roles = f"{own} chose a′, “{name}”; {other} valued it."
            remark += f" {roles}" if self.world.has_choices else f" {other} valued s′."
        equation = table_equation(update, step.reward, alpha, self._gamma, symbol)
        target, move = equation.lines
        move = tuple(term._replace(symbol=term.symbol.replace("Q(", f"{own}(")) for term in move)
        visits, earlier, exponent = self._counts
        sized = alpha_remark(Counts(visits[coin], earlier[coin], exponent), step.state[0], action)
        equation = equation._replace(lines=(target, move), remark=f"{remark} {sized}".strip())
        used = () if step.terminated else (chosen,)
        return Explanation(update, equation, used, updated_part=own, next_part=other)


def _tuned(tables: Tuning, world: World) -> Tuning:
    """Each table gets half of the steps, so it is slower, and must explore for longer."""
    changes: Values = {}
    if (finite := world.finite) and finite.layout and finite.steps_cost and not finite.slip:
        # Its guesses err low, so a cost per step does not draw it to what it has seldom tried.
        changes = {"epsilon_end": 0.5, "epsilon_steps": 6 * tables.effort}
    return borrowed(tables, changes, 10 if changes else 2)


DOUBLE_Q = AgentKind(
    "double-q",
    "Double Q-learning",
    "Two tables: one chooses the next action and the other values it, so luck does not add up.",
    over_features.SETTINGS,
    DoubleQLearner,
    objection=too_many_cells, defaults=lambda world: _tuned(table.defaults(world), world),
    on_tiles=lambda world: _tuned(tile_defaults(world), world), topic="Temporal difference",
    tabular=True, compiles=True, patience=2000,
)  # fmt: skip
