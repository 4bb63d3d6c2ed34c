"""Watching one step of a policy gradient, to explain it with the very numbers that it used."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import ClassVar, NamedTuple

from numpy.random import Generator

from agents.actor_critic import actor_critic
from agents.episode import OLD
from agents.experience import Experience
from agents.exploration import BY_USER
from agents.policy_gradient import Actor, Improve, Push, find_chances, improve, state_value
from agents.reinforce import reinforce
from agents.rule import Array
from simulator.common.words import brief, plural
from simulator.explain.chances import advantage_term, chance_moved
from simulator.explain.equation import Equation, Line, Term, line
from simulator.explain.step import Credit, Explanation, Ranking, Revision
from simulator.explain.tiles import TileUpdate
from simulator.worlds.world import World

HELP = {
    "change in h": "h is its preference for the action. The chances are the softmax of the "
    "preferences, and those of the other actions move the opposite way.",
    "α": "The step size: how far an advantage moves the preferences.",
    "α of V": "The share of the way that V moves toward its target.",
    "largest": "The largest advantage so far. Dividing by it makes α suit rewards of any size.",
    "1 − π": "The gradient of ln π(a|s). An action that is already likely has little to gain.",
    "bonus": "The entropy bonus: β times the gradient of the entropy, a pull toward even chances.",
    "return G": "The rewards that really followed the move, each discounted by γ for every step.",
    "baseline": "What usually follows here: a running average of the earlier returns.",
    "new V(s)": "What it now expects from this state, if it goes on acting as it does.",
}
BY_HAND = "It learns as if it had drawn your move itself."


class Pushed(NamedTuple):
    push: Push
    alpha: float
    before: list[float]  # π(·|s)
    after: list[float]


class Recorder(ABC):
    """Stands in for `learn` and for `improve`, whose first call it keeps."""

    method: ClassVar[Callable[[Improve, Actor, Experience, float, Generator], bool]]
    waits: ClassVar[bool]  # for the end of the episode

    def __init__(self, world: World, actor: Actor) -> None:
        self._world, self._actor = world, actor
        self._first: Pushed | None = None

    def learn(
        self, rule: Improve, actor: Actor, step: Experience, alpha: float, rng: Generator
    ) -> bool:
        self._step, self._old = step, state_value(actor, step.state)
        self._rows = tuple(step.state.tolist())
        self._weights = tuple(actor.values[step.state, 0].tolist())
        self._next = 0.0 if step.terminated else state_value(actor, step.next_state)
        return type(self).method(rule, actor, step, alpha, rng)

    def rule(self, actor: Actor, rows: Array, action: int, advantage: float, alpha: float) -> Push:
        if self._first:
            return improve(actor, rows, action, advantage, alpha)
        before = self._chances(rows)
        push = improve(actor, rows, action, advantage, alpha)
        self._first = Pushed(push, alpha, before, self._chances(rows))
        return push

    @abstractmethod
    def explanation(self, choice: int) -> Explanation: ...

    def _chances(self, active: Array) -> list[float]:
        find_chances(self._actor, active)
        return list(self._actor.scratch.tolist())

    def _choice_in(self, active: Array) -> Pushed | None:
        """The first push, unless there was only one move to make."""
        return self._first if len(self._world.actions_in(int(active[0]))) > 1 else None

    def _actor_equation(self, first: Line, pushed: Pushed, action: int, remark: str) -> Equation:
        push, actor = pushed.push, self._actor
        scaled = ("÷", _factor("largest", push.unit)) if actor.scales else ()
        bonus = ("+", _term("bonus", push.bonus)) if actor.entropy_bonus else ()
        alpha = _factor("α", pushed.alpha)
        second = line(
            _term("change in h", push.change), "=", alpha, "(", first[0], *scaled, "·",
            _term("1 − π", 1 - push.chance), *bonus, ")", "so",
            *chance_moved(push.chance, pushed.after[action]),
        )  # fmt: skip
        return Equation((first, second), change=_worth_showing(push.change), remark=remark)

    def _value_equation(self, first: Line, old: float, remark: str) -> Equation:
        """Where there is no choice, only V learns."""
        if not self._actor.has_values:
            return Equation((first,), remark=remark)
        alpha = _factor("α of V", self._actor.value_alpha)
        change = self._actor.value_alpha * (first[0].value or 0)
        new = _term("new V(s)", old + change)
        second = line(new, "←", Term("V(s)", old, "old"), "+", alpha, "·", first[0])
        return Equation((first, second), change=change, remark=remark)


class StepRecorder(Recorder):
    method, waits = actor_critic, False

    def explanation(self, choice: int) -> Explanation:
        step, gamma, old = self._step, self._actor.gamma, self._old
        advantage = step.reward + gamma * self._next - old
        first = line(
            advantage_term(advantage), "=", Term("r", step.reward, "reward"), "+",
            Term("γ", gamma, "setting"), "·",
            Term("nothing follows" if step.terminated else "V(s′)", self._next, "next"), "−",
            Term("V(s)", old, "old"),
        )  # fmt: skip
        if pushed := self._choice_in(step.state):
            new = state_value(self._actor, step.state)
            remark = f"The advantage is the TD error. It moves V(s) to {brief(new, 4)}."
            remark += f" {BY_HAND}" * (choice == BY_USER)
            equation = self._actor_equation(first, pushed, step.action, remark)
        else:
            equation = self._value_equation(first, old, "With no choice, only the critic learns.")
        share = self._actor.value_alpha * advantage / len(self._rows)
        tiles = TileUpdate(self._rows, None, self._weights, share) if len(self._rows) > 1 else None
        return Explanation(
            None, equation, advantage=advantage, advantages=(advantage,), tiles=tiles
        )


class EpisodeRecorder(Recorder):
    """At the end of an episode it shows the first move, whose return is the episode's own."""

    method, waits = reinforce, True

    def explanation(self, choice: int) -> Explanation:
        episode, world = self._actor.episode, self._world
        moves = int(episode.learned[0])
        if not moves:
            so_far = plural(int(episode.length[0]), "move")
            waiting = f"REINFORCE waits for the episode's end, and its return. {so_far} so far."
            return Explanation(None, Equation((), remark=waiting))
        active, action = episode.rows[0], int(episode.actions[0])
        total, old = float(episode.returns[0]), float(episode.terms[0, OLD])
        returned, usual = Term("return G", total, "reward", HELP["return G"]), "baseline V(s)"
        if world.one_step:
            returned, usual = Term("r", total, "reward"), "baseline"
        baseline = "−", Term(usual, old, "old", HELP["baseline"])
        first = line(advantage_term(total - old), "=", returned, *baseline * self._actor.has_values)
        remark = " ".join(filter(None, self._remarks(moves, choice)))
        revision = None
        if pushed := self._choice_in(active):
            now = self._chances(active)
            if now != pushed.after:
                remark += f" After all the moves, π is {now[action]:.1%}."
            equation = self._actor_equation(first, pushed, action, remark.strip())
            revision = Revision(action, _ranking(pushed.before), _ranking(now))
        else:
            equation = self._value_equation(first, old, remark)
        columns = episode.rows[:, 0], episode.actions, episode.returns
        credited = tuple(map(Credit, *(each[:moves].tolist() for each in columns)))
        return Explanation(
            None, equation, credited=credited if world.finite else (), advantage=total - old,
            updated=(int(active[0]), action) if world.finite else None, revision=revision,
            advantages=tuple((episode.returns[:moves] - episode.terms[:moves, OLD]).tolist()),
            lead_in=self._lead_in(moves) if moves > 1 else "",
        )  # fmt: skip

    def _lead_in(self, moves: int) -> str:
        episode, world = self._actor.episode, self._world
        state = int(episode.rows[0, 0])
        name = world.action_name(state, int(episode.actions[0]))
        where = f" at {world.finite.place_name(state)}" if world.finite else ""
        return f"Now it learns from all {moves:,} moves. Below is the first, “{name}”{where}."

    def _remarks(self, moves: int, choice: int) -> list[str]:
        step = self._step
        cut = "Time ran out" if step.last else "Its memory is full"
        return [
            f"{cut}, so G stops here." * (not step.terminated),
            BY_HAND * (choice == BY_USER and moves == 1),
        ]


def _term(symbol: str, value: float) -> Term:
    return Term(symbol, value, "result", HELP[symbol])


def _factor(symbol: str, value: float) -> Term:
    return Term(symbol, value, "setting", HELP[symbol])


def _worth_showing(change: float) -> float:
    """A settled policy's tiny changes would fill the line with digits."""
    return max(abs(change), 0.001) if change else 0.0


def _ranking(chances: list[float]) -> Ranking:
    best = tuple(chance == max(chances) for chance in chances)
    return Ranking(tuple(chances), (True,) * len(chances), best)
