"""Watching one step on tiles, to explain it with the very weights that it moved."""

import math
from dataclasses import replace

from numpy.random import Generator

from agents import tiled
from agents.behaviour import EPSILON_GREEDY, chances
from agents.episode import ALPHA
from agents.experience import Experience
from agents.rule import Array, Rule, Transition, Update
from agents.table import Rates
from simulator.common.words import brief
from simulator.explain.equation import Equation, table_equation
from simulator.explain.step import CHOICES, Explanation
from simulator.explain.tiles import TileUpdate
from simulator.learners.n_step import move_remark, n_step_explanation
from simulator.learners.table.methods import Ahead, Method
from simulator.worlds.world import World

OLD = "Q(s,a)"


class TileRecorder:
    """Stands in for `learn` and for the rule."""

    def __init__(self, method: Method, agent: tiled.Tiled) -> None:
        self._method, self._agent = method, agent

    def learn(
        self, rule: Rule, agent: tiled.Tiled, real: Experience, rates: Rates, rng: Generator
    ) -> bool:
        # The equation is about the oldest move that has yet to be learned from.
        window, oldest = agent.window, agent.window.learned[0]
        rows, action = real.state, real.action
        if oldest < window.length[0]:
            rows, action = window.rows[oldest], window.actions[oldest]
        before = tuple(agent.weights[rows, action].tolist())
        self._tiles = TileUpdate(tuple(rows.tolist()), int(action), before, 0.0)
        self._terminated = real.terminated
        return tiled.learn(rule, agent, real, rates, rng)

    def rule(
        self, q: Array, step: Transition, alpha: float, gamma: float, epsilon: float
    ) -> Update:
        update = self._method.rule(q, step, alpha, gamma, epsilon)
        self._used = step, alpha, epsilon, update
        return update

    def explanation(self, world: World) -> Explanation:
        told, alpha = self._late(world) if self._agent.n_step > 1 else self._at_once(world)
        if told.update is None or not math.isfinite(told.update.td_error):
            return told
        tiles = self._tiles._replace(
            share=float(alpha * told.update.td_error) / len(self._tiles.rows)
        )
        return replace(told, equation=_as_sum(told.equation, tiles), tiles=tiles)

    def _at_once(self, world: World) -> tuple[Explanation, float]:
        (step, alpha, epsilon, update), agent = self._used, self._agent
        used: tuple[int, ...] = ()
        symbol, remark = None, ""
        if not step.terminated:
            _, choice, due = agent.pending
            fate = f"{CHOICES[choice]}, taken next" if due else "never taken"
            text = f"{world.actions[step.next_action].name} ({fate})"
            values, shares = agent.q[tiled.THERE], None
            if agent.exploration.method != EPSILON_GREEDY:
                shares = chances(agent.exploration, values, agent.tries, 0)
            ahead = Ahead(values, epsilon, step.next_action, text, shares)
            symbol, (used, remark) = self._method.next_symbol, self._method.read(ahead)
        equation = table_equation(update, step.reward, alpha, agent.gamma, symbol)
        return Explanation(update, equation._replace(remark=remark), used), alpha

    def _late(self, world: World) -> tuple[Explanation, float]:
        agent = self._agent
        action = None if self._terminated else int(agent.pending[0])
        value = 0.0 if action is None else float(agent.q[tiled.THERE, action])
        told = n_step_explanation(
            agent.window, world, agent.weights, agent.n_step, agent.gamma, action, value
        )
        if agent.window.learned[0] == 1:  # there is no room to list the rewards as well
            remark = move_remark(agent.window, world, 0)
            told = replace(told, equation=told.equation._replace(remark=remark))
        return told, float(agent.window.terms[0, ALPHA])


def _as_sum(equation: Equation, tiles: TileUpdate) -> Equation:
    """Q(s,a) as the sum of its weights, and what each of them was moved by."""
    count = len(tiles.rows)
    if count == 1:
        return equation
    weights = " + ".join(brief(each, 4) for each in tiles.before).replace("+ −", "− ")
    tip = f"The sum of the weights of its {count} active tiles: {weights}. See the Tiles view."
    *first, move = equation.lines
    old = next(term for term in move if term.symbol == OLD)
    summed = old._replace(symbol=f"{OLD} = Σ {count} weights", help=tip)
    at = move.index(old)
    each = f"α/{count} of it to each weight: {brief(tiles.share, 2, signed=True)}."
    lines = *first, (*move[:at], summed, *move[at + 1 :])
    return equation._replace(lines=lines, remark=f"{each} {equation.remark}".strip())
