"""Watching one step of a table, to explain it with the very numbers that its rule was handed."""

import math

from agents.behaviour import EPSILON_GREEDY, chances
from agents.rule import Array, Transition, Update
from agents.table import NO_ACTION, Table
from agents.traces import active_traces
from simulator.common.words import plural
from simulator.explain.equation import table_equation
from simulator.explain.step import CHOICES, Explanation
from simulator.learners.over_features import alpha_remark
from simulator.learners.table.methods import Ahead, Method
from simulator.worlds.world import World


class UpdateRecorder:
    """Stands in for the rule. The first call is the real step; any others are imagined."""

    def __init__(self, method: Method, table: Table) -> None:
        self._method, self._table = method, table
        self._real: tuple[Transition, float, float, Array, Update] | None = None
        self._chances: Array | None = None
        states, actions, _ = active_traces(table.traces)
        # What each value that this step may change was before it.
        self._before = {pair: table.q[pair] for pair in zip(states, actions, strict=True)}

    def rule(
        self, q: Array, step: Transition, alpha: float, gamma: float, epsilon: float
    ) -> Update:
        self._before.setdefault((step.state, step.action), q[step.state, step.action])
        update = self._method.rule(q, step, alpha, gamma, epsilon)
        if self._real is None:
            self._real = step, alpha, epsilon, q[step.next_state].copy(), update
            exploration, ahead = self._table.exploration, step.next_state
            if exploration.method != EPSILON_GREEDY:
                self._chances = chances(exploration, q[ahead], self._table.counts.visits[ahead], 0)
        return update

    def explanation(self, world: World) -> Explanation:
        assert self._real is not None
        step, alpha, epsilon, next_values, update = self._real
        used: tuple[int, ...] = ()
        symbol, target_remark = None, ""
        if not step.terminated:
            text = f"{world.actions[step.next_action].name} ({self._next_choice()})"
            symbol = self._method.next_symbol
            used, target_remark = self._method.read(
                Ahead(next_values, epsilon, step.next_action, text, self._chances)
            )
            if target_remark and world.is_exit(step.next_state):
                target_remark = "a′ is the exit, the only move there."
        sized = alpha_remark(self._table.counts, step.state, step.action)
        remarks = target_remark, sized, self._others_remark(step, update)
        equation = table_equation(update, step.reward, alpha, self._table.gamma, symbol)
        return Explanation(update, equation._replace(remark=" ".join(filter(None, remarks))), used)

    def _next_choice(self) -> str:
        action, choice = self._table.pending
        return "never taken" if action == NO_ACTION else f"{CHOICES[choice]}, taken next"

    def _others_remark(self, step: Transition, update: Update) -> str:
        table, own = self._table, (step.state, step.action)
        others = sum(table.q[pair] != was for pair, was in self._before.items() if pair != own)
        again = math.isfinite(update.new) and bool(table.q[own] != update.new)
        if not (others or again):
            return ""
        changed = plural(others, "other value")
        if again:
            changed = f"{plural(others, 'other')} and this one" if others else "this one"
        causes = {"traces": table.traces.decay, "planning": table.planning_steps}
        cause = " and ".join(name for name, amount in causes.items() if amount)
        return f"{cause.capitalize()} changed {changed}."
