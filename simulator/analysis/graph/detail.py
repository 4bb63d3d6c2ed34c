"""The actions, arrows and labels that lie between an MDP's states."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from agents.rule import Array
from simulator.analysis.graph.sheet import APART, ASTRIDE, TOUCHING, Box, Sheet
from simulator.common.words import brief
from simulator.worlds.mdp.world import Branch, Mdp

Pair = tuple[int, int]
Key = tuple[int, int, int]  # a state, one of its actions, and one of that action's branches
# Sizes are in units in which ordinary type is 12.5 high.
LETTER, LONGEST_NAME, LABEL_HEIGHT = 7.2, 11, 14
STACK = 5  # a state with this many actions has them one over the other, each on one line
MOST_ZEROS = 6  # more rewards of 0 than this are not worth writing


class Node(NamedTuple):
    state: int
    box: Box


class Arrow(NamedTuple):
    """One branch of an action."""

    curve: Array
    end: Box
    chance: str
    reward: str
    label: Box | None = None  # if there is room for those words


@dataclass(eq=False)
class Detail:
    """In a world with no choices there are no actions, and arrows leave the state itself."""

    nodes: list[Node]
    actions: dict[Pair, Box] = field(default_factory=dict)
    stems: dict[Pair, Array] = field(default_factory=dict)  # from a state to its action
    arrows: dict[Key, Arrow] = field(default_factory=dict)
    notes: list[tuple[str, Box]] = field(default_factory=list)

    def connect(
        self, sheet: Sheet, own: Mapping[int, Box], branches: Mapping[Key, tuple[Branch, Box]]
    ) -> None:
        """Joins each state's `own` box to its actions, and those to where their branches end."""
        starts = {key: self.actions.get(key[:2], own[key[0]]) for key in branches}
        joined = {(starts[key], end) for key, (_, end) in branches.items()}
        for (state, action), box in self.actions.items():
            self.stems[state, action] = sheet.join(own[state], box, (box, own[state]) in joined)
            joined.add((own[state], box))
        zeros = sum(
            branch.probability == 1 and not branch.reward for branch, _ in branches.values()
        )
        # Loops can go anywhere, so they come last.
        for key in sorted(branches, key=lambda key: starts[key] == branches[key][1]):
            branch, end = branches[key]
            curve = sheet.join(starts[key], end, (end, starts[key]) in joined)
            self.arrows[key] = Arrow(curve, end, *_words(branch, zeros <= MOST_ZEROS))

    def label(self, sheet: Sheet) -> None:
        """Rewards get the first choice of room. A stack of arrows that are alike has one label."""
        alike = Counter((key[0], *arrow[1:]) for key, arrow in self.arrows.items())
        for key, arrow in sorted(self.arrows.items(), key=lambda each: not each[1].reward):
            count = alike.pop(kind := (key[0], *arrow[1:]), 0)
            if count >= STACK:
                arrow = arrow._replace(chance=f"each {arrow.chance}".strip())
            elif count:
                alike[kind] = count
            if count and (arrow.chance or arrow.reward):
                self.arrows[key] = arrow._replace(label=_place_label(sheet, arrow))


def _place_label(sheet: Sheet, arrow: Arrow) -> Box | None:
    widths = [len(text) * 6.9 + 2 for text in (arrow.chance, arrow.reward) if text]
    one_line = Box(0, 0, sum(widths) + 4, LABEL_HEIGHT)
    label = sheet.place_beside(one_line, arrow.curve, TOUCHING)
    if not label and len(widths) == 2:
        two_lines = Box(0, 0, max(widths), 2 * LABEL_HEIGHT + 8)
        label = sheet.place_beside(two_lines, arrow.curve, ASTRIDE)
    return label or sheet.place_beside(one_line, arrow.curve, APART)


def _words(branch: Branch, with_zero: bool) -> tuple[str, str]:
    """A certain step needs no chance, and a chance needs no reward of 0 beside it."""
    chance = "" if math.isclose(branch.probability, 1) else f"{brief(100 * branch.probability)}%"
    paid = brief(branch.reward, signed=True) + f" ± {brief(branch.spread)}" * bool(branch.spread)
    return chance, paid if branch.reward or branch.spread or (with_zero and not chance) else ""


def name_width(names: Sequence[str]) -> float:
    return min(max(map(len, names), default=0), LONGEST_NAME) * LETTER


def state_box(world: Mdp, state: int, centre: Array, height: float, widest: float) -> Box:
    """Round, or square if it is terminal; and wider for a long name."""
    width = max(height, min(name_width([world.label(state)]) + 22, widest))
    x, y = np.asarray(centre).tolist()
    return Box(x, y, width, height, height / (6 if world.terminal[state] else 2))


def action_box(world: Mdp, state: int, action: int) -> Box:
    actions = world.actions_in(state)
    if len(actions) >= STACK:
        return Box(0, 0, name_width([world.actions[each].name for each in actions]) + 64, 22, 8)
    return Box(0, 0, max(name_width([world.actions[action].name]) + 12, 54), 36, 9)


def shortened(name: str, kept: int) -> str:
    """Cut in the middle, since similar names differ most at their ends."""
    if len(name) <= kept:
        return name
    return f"{name[: (kept + 1) // 2]}…{name[len(name) - kept // 2 :]}"
