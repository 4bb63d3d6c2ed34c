"""Phrases for the line in which a world states its goal and reward."""

from collections.abc import Iterable

from simulator.common.words import brief

MOST_LISTED = 3


def amount(reward: float) -> str:
    return brief(float(reward), 4, signed=True)


def amounts(rewards: Iterable[float]) -> str:
    """The different ones, best first: '+10 or +1', or only their range if they are many."""
    *others, last = map(amount, sorted(set(rewards), reverse=True))
    if len(others) >= MOST_LISTED:
        return f"{last} to {others[0]}"
    return f"{', '.join(others)} or {last}" if others else last


def exits_task(payouts: Iterable[float], step_reward: float) -> str:
    """What to do about terminal states that pay so much."""
    paid = set(payouts)
    if not paid:
        return "There is no exit."
    if step_reward > 0:
        return f"It can pay to keep moving. An exit pays {amounts(paid)}."
    best = max(paid)
    if best <= 0 and step_reward == 0:
        return f"Avoid {amounts(paid - {0})}." if paid - {0} else "An exit pays nothing."
    goals = {each for each in paid if each > 0} or {best}
    reach = f"Reach {amounts(goals)}" if best else "Reach the exit"
    if traps := {each for each in paid - goals if each < 0}:
        return f"{reach} and avoid {amounts(traps)}."
    return f"{reach}; the other exits pay 0." if paid - goals else f"{reach}."


def steps_task(step_reward: float, **others: Iterable[float]) -> str:
    """What a move pays, and what `others` pay if there are any: 'a jump +10, the edge −1'."""
    paid = {name.replace("_", " "): list(rewards) for name, rewards in others.items()}
    parts = [f"{name} {amounts(rewards)}" for name, rewards in paid.items() if rewards]
    return ", ".join([f"A move pays {amount(step_reward)}", *parts]) + "."
