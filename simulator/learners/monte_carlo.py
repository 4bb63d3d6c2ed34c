"""Monte Carlo control: its settings, its defaults, and the return walked back along an episode."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from agents import monte_carlo
from agents.episode import MOST_MOVES, episode_arrays, forget, is_sound, new_episode
from agents.monte_carlo import MonteCarlo
from agents.rule import Array
from agents.step_size import Counts
from simulator.common.errors import require
from simulator.common.settings import Effect, Setting, Values
from simulator.common.words import plural
from simulator.engine.loop import AgentFunctions, LoopResult, LoopStart
from simulator.explain.equation import Equation, Term, line
from simulator.explain.step import Explanation
from simulator.learners import over_features
from simulator.learners.base import AgentKind
from simulator.learners.n_step import (
    late_explanation,
    move_remark,
    update_of,
    waiting_explanation,
    waiting_moves,
)
from simulator.learners.over_features import FeatureLearner, alpha_remark, borrowed
from simulator.learners.policy import Estimate
from simulator.learners.table import defaults as table
from simulator.learners.table.estimate import TableEstimate
from simulator.learners.table.learner import too_many_cells
from simulator.learners.tiles.defaults import tile_defaults
from simulator.learners.tiles.estimate import estimate_of
from simulator.learners.tuning import Tuning
from simulator.worlds.world import World

VISIT = Setting(
    "visit", "Visits that count", "first",
    "An action may be taken in the same state several times in one episode. Learn only from the "
    "return after the first time, or from the return after every time.",
    choices=("first", "every"), fold=over_features.FOLD, looks_ahead=True,
    meaning=lambda visit: (
        "one return for a pair in an episode" if visit == "first" else "a return for each move"
    ),
)  # fmt: skip
# By preset, on top of a table's defaults.
TUNED: dict[str, Values] = {
    "gridworld": {"alpha": 0.1, "alpha_schedule": "exponential", "alpha_end": 0.001,
                  "alpha_steps": 30_000, "epsilon_end": 0.25},
    # While it explores much, a warm engine is so often ruined that going slowly really is best.
    "mdp:racing": {"alpha": 0.1, "alpha_schedule": "exponential", "alpha_end": 0.001,
                   "alpha_steps": 150_000, "epsilon_end": 0.02, "epsilon_steps": 10_000},
    # These two are set as in Sutton & Barto's experiments.
    "mdp:random-walk": {"alpha": 0.01, "visit": "every"},
    "mdp:max-bias": {"alpha": 0.1},
}  # fmt: skip
RETURN_HELP = "The return: all the rewards from this move to the end of the episode, discounted."
NEXT_HELP = "The return from the next move on, worked out just before, on the way back."
GUESS_HELP = (
    "The episode was cut off, so what it expects from where it stopped stands for the rewards "
    "that it never saw. Only here does Monte Carlo lean on a guess."
)


class MonteCarloLearner(FeatureLearner):
    def __init__(self, world: World, values: Values, rng: Generator) -> None:
        functions = AgentFunctions(monte_carlo.choose, monte_carlo.learn)
        super().__init__(functions, world, values, rng)

    def _allocate_own(self, q: Array) -> None:
        self._counts = Counts(np.zeros(q.shape, np.int64), np.zeros(q.shape, np.int64))
        self._episode = new_episode(self._encoder.tilings)
        self._scratch = np.zeros(q.shape, bool), np.zeros(MOST_MOVES, bool), np.zeros(1)

    def configure(self, values: Values, effect: Effect) -> None:
        super().configure(values, effect)
        self._first_visit = values[VISIT.name] == "first"

    @property
    def _agent(self) -> MonteCarlo:
        parts = self._acting, self._counts, self._episode, self._gamma, self._first_visit
        return MonteCarlo(*parts, *self._scratch)

    def abandon_episode(self) -> None:
        forget(self._episode)

    def arrays(self) -> dict[str, Array]:
        return super().arrays() | episode_arrays(self._episode)

    def check(self) -> None:
        super().check()
        require(is_sound(self._episode, self._acting.q))

    def policy(self, frozen: bool = True) -> Estimate:
        estimate = estimate_of(self._encoder, self._acting.q, self._acting.visits, frozen)
        if isinstance(estimate, TableEstimate):
            return replace(estimate, traces=waiting_moves(self._episode))
        return estimate

    def step(self, start: LoopStart) -> tuple[LoopResult, Explanation]:
        result, episode = self._run_with(start), self._episode
        if episode.learned[0]:
            return result, self._walked_back(bool(result.outcome.terminated))
        remark = (
            "It waits for the episode to end: only then is the return known. "
            f"{plural(int(episode.length[0]), 'move')} so far."
        )
        return result, waiting_explanation(episode, self._acting.q, remark)

    def _walked_back(self, terminated: bool) -> Explanation:
        """The walk ends at the first move, so that one's update is the last, and is shown."""
        episode, agent = self._episode, self._agent
        moves = int(episode.length[0])
        if moves > 1:
            following = Term("G of the next move", float(episode.returns[1]), "result", NEXT_HELP)
        elif terminated:
            following = Term("nothing follows", 0.0, "next")
        else:
            following = Term("guess at the rest", float(agent.after[0]), "next", GUESS_HELP)
        update, alpha = update_of(episode, 0, following.value or 0.0)
        g, old = Term("G", update.target, "result", RETURN_HELP), Term("Q(s,a)", update.old, "old")
        reward = Term("r", float(episode.rewards[0]), "reward")
        lines = (
            line(g, "=", reward, "+", Term("γ", self._gamma, "setting"), "·", following),
            line(
                Term("new Q(s,a)", update.new, "result"), "←", old, "+",
                Term("α", alpha, "setting"), "(", g, "−", old, ")",
            ),
        )  # fmt: skip
        others = int(agent.counted[:moves].sum()) - 1
        is_same = episode.rows[:moves, 0] == episode.rows[0, 0]
        is_same &= episode.actions[:moves] == episode.actions[0]
        again = int((is_same & agent.counted[:moves]).sum()) - 1 if self.world.finite else 0
        here = f", {again} of them at this same value" if again else ""
        remarks = (
            "Back at the first move:" if moves > 1 else "",
            "" if self.world.one_step else move_remark(episode, self.world, 0),
            alpha_remark(self._counts, episode.rows[0, 0], episode.actions[0]),
            f"{plural(others, 'later move')} learned first{here}." if others else "",
            "" if terminated else "Cut off, so G began from a guess.",
        )
        equation = Equation(lines, None, update.new - update.old, " ".join(filter(None, remarks)))
        return late_explanation(episode, self.world, 0, update, equation)


def _falling(start: float, end: float, steps: int) -> Values:
    return {"alpha": start, "alpha_schedule": "exponential", "alpha_end": end, "alpha_steps": steps}


def _tuned(tables: Tuning, world: World) -> Tuning:
    """A whole return has far more luck in it than a TD target, so α is smaller, and ends low."""
    if world.one_step:  # the return is the reward, so it is the same as any table
        return borrowed(tables, {}, 1)
    effort = tables.effort
    changes = _falling(0.1, 0.001, 100 * effort)
    if world.kind == "rover":
        changes = _falling(0.2, 0.005, 16 * effort)
    elif world.finite:  # it learns the values of its own exploring, so ε must end low
        changes = {**changes, "epsilon_end": 0.1, "epsilon_steps": 9 * effort}
    return borrowed(tables, {**TUNED.get(world.preset, changes), "visit_exponent": 1.0}, 3)


MONTE_CARLO = AgentKind(
    "monte-carlo",
    "Monte Carlo",
    "A table that waits for the episode to end, and learns from the return that really followed.",
    (*over_features.SETTINGS, VISIT),
    MonteCarloLearner,
    objection=too_many_cells, defaults=lambda world: _tuned(table.defaults(world), world),
    on_tiles=lambda world: _tuned(tile_defaults(world), world), topic="Monte Carlo",
    tabular=True, on_policy=True, compiles=True, patience=2000,
)  # fmt: skip
