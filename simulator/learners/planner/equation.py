"""One Bellman backup, written out."""

from typing import NamedTuple

import numpy as np

from agents.exploration import best_actions
from agents.planning import TIE_TOLERANCE
from agents.rule import Array, Update
from simulator.common.words import brief
from simulator.explain.equation import Equation, Line, Term, line
from simulator.explain.step import Explanation, Ranking
from simulator.worlds.model import TO_START
from simulator.worlds.world import FiniteWorld


class Backup(NamedTuple):
    lead: str
    state: int
    action: int  # the one whose sum is written out
    q: Array
    allowed: Array | None  # the actions averaged over; None takes the best
    used: Array  # V as the backup read it
    old: float
    new: float
    improvement: bool
    sweep: bool


def explain_backup(world: FiniteWorld, done: Backup, gamma: float) -> Explanation:
    model, pair = world.model, (done.state, done.action)
    chances, rewards = model.probability[pair], model.reward[pair]
    onward: dict[int, float] = {}
    for chance, state, ends in zip(
        chances, model.next_state[pair], model.terminated[pair], strict=True
    ):
        if chance and not ends:
            onward[int(state)] = onward.get(int(state), 0) + float(chance)

    parts: list[Term | str] = []
    for state, chance in onward.items():
        name = "start" if state == TO_START else world.label(state)
        value = model.start_value(done.used) if state == TO_START else float(done.used[state])
        parts += ["+", Term("P", chance, "setting"), "·", Term(f"V({name})", value, "next")]
    later = ["(", *parts[1:], ")"] if parts else ["·", Term("nothing follows", 0.0, "next")]
    reward = Term("r" if np.ptp(rewards) == 0 else "mean r", float(chances @ rewards), "reward")
    result = Term(
        f"Q(s, {world.action_name(done.state, done.action)})", float(done.q[done.action]), "result"
    )
    bellman = line(result, "=", reward, "+", Term("γ", gamma, "setting"), *later)

    combining = _combining(world, done)
    # With one action there is nothing to combine, and with none nothing to sum.
    lines = (bellman, combining) if world.has_choices else (bellman,)
    lines = lines if world.actions_in(done.state) else (combining,)

    place = world.place_name(done.state)
    best = best_actions(done.q, TIE_TOLERANCE)
    change = done.new - done.old
    timing = "Each V is from before this pass over the states." if done.sweep else ""
    return Explanation(
        Update(done.old, 0.0, done.new, change, done.new),
        Equation(
            lines,
            change=change,
            remark="" if done.improvement else f"V(s) was {brief(done.old, 4)}. {timing}",
        ),
        (),
        story=f"{done.lead}. Here s is {place}."
        if done.improvement
        else f"{done.lead}: s is {place}.",
        backed_up=done.state,
        used_states=tuple(state for state in onward if state != TO_START),
        ranking=Ranking(
            tuple(done.q.tolist()), tuple(world.allowed[done.state].tolist()), tuple(best.tolist())
        ),
    )


def _combining(world: FiniteWorld, done: Backup) -> Line:
    parts: list[Term | str] = []
    for index in [done.action] if world.is_exit(done.state) else world.actions_in(done.state):
        if done.allowed is None or done.allowed[index]:
            name = world.action_name(done.state, index)
            parts += [",", Term(name, float(done.q[index]), "result")]
    if not parts:
        return line(Term("V(s)", done.new, "old"), "←", Term("nothing follows", 0.0, "next"))
    inside = ["(", *parts[1:], ")"]
    if done.improvement:
        return line(f"π(s) ← {world.action_name(done.state, done.action)}", "=", "argmax", *inside)
    new = Term("V(s)", done.new, "old")
    return line(new, "←", "max" if done.allowed is None else "mean of its choices", *inside)
