"""An MDP as a picture: states on a grid, then each one's actions, arrows and labels."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from agents.rule import Array
from simulator.analysis.graph.grid import on_grid
from simulator.analysis.graph.sheet import COMPASS, Box, Sheet
from simulator.common.words import brief
from simulator.worlds.mdp.world import Mdp

Pair = tuple[int, int]
Point = tuple[float, float]
Size = tuple[float, float]
# Sizes are in units in which ordinary type is 12.5 high. A layout's `zoom` turns them into points.
LETTER, STATE, LONGEST_NAME, LABEL_HEIGHT = 7.2, 56, 12, 14
LEAST_ZOOM, MOST_ZOOM = 0.78, 1.3
STATE_AREA, ACTION_AREA, ARROW_AREA = 11_000, 4_400, 1_900  # that each needs, with room around it
FAN = 5  # this many actions lie in a stack, each on one line
MOST_ARROWS = 36  # of one state, where only its own are drawn
MOST_LINKS = 900
HEADINGS = {"left": (-1, 0), "right": (1, 0), "up": (0, -1), "down": (0, 1)}
HEADINGS |= {"west": (-1, 0), "east": (1, 0), "north": (0, -1), "south": (0, 1)}


class Node(NamedTuple):
    state: int
    box: Box


class Arrow(NamedTuple):
    """One branch of an action."""

    curve: Array
    node: int  # that it points at
    chance: str
    reward: str
    label: Box | None = None  # if there is room for those words


@dataclass(eq=False)
class Detail:
    """The actions of some states. In a world with no choices, arrows leave the state itself."""

    actions: dict[Pair, Box] = field(default_factory=dict)
    stems: dict[Pair, Array] = field(default_factory=dict)  # from a state to its action
    arrows: dict[tuple[int, int, int], Arrow] = field(default_factory=dict)
    start_labels: list[Box] = field(default_factory=list)


def _words(probability: float, reward: float, spread: float) -> tuple[str, str]:
    """A certain step needs no chance, and a chance needs no reward of 0 beside it."""
    chance = "" if math.isclose(probability, 1) else f"{brief(100 * probability)}%"
    paid = brief(reward, signed=True) + (f" ± {brief(spread)}" if spread else "")
    return chance, paid if reward or spread or not chance else ""


class Layout:
    """The first nodes are the states, in order. Any more are repeats of a terminal state."""

    def __init__(self, world: Mdp, size: Size) -> None:
        self.world, states = world, range(world.model.size)
        self._branches = {
            (state, action): world.branches(state, action)
            for state in states
            for action in world.actions_in(state)
        }
        self._stacked = max(len(world.actions_in(state)) for state in states) >= FAN
        needed = STATE_AREA * len(states) + ARROW_AREA * sum(map(len, self._branches.values()))
        needed += ACTION_AREA * len(self._branches) * world.has_choices
        room = math.sqrt(size[0] * size[1] / needed)
        self.crowded = room < LEAST_ZOOM  # so that one state's actions are shown at a time
        self.zoom = 0.9 if self.crowded else min(room, MOST_ZOOM)
        self._node_states, self._repeats = list(states), dict[Pair, int]()
        self._repeat_endings()
        linked = self._linked()
        if _is_line(linked) and not self.crowded:  # worth smaller type to keep it straight
            straight = size[0] / len(linked) / self._pitch[0]
            self.zoom = min(self.zoom, straight) if straight >= LEAST_ZOOM else self.zoom
        if self._stacked and not self.crowded:
            stack = 29 * max(len(world.actions_in(state)) for state in states)
            self.zoom = max(min(self.zoom, size[1] / stack), LEAST_ZOOM)
        self.size = size[0] / self.zoom, size[1] / self.zoom
        self.nodes = self._nodes(self._upright(on_grid(linked, self.size, self._pitch)))
        self.whole = self.detail([] if self.crowded else states)
        # In place of the detail, if it is crowded.
        self.link_lines = self._link_lines() if self.crowded else []
        self.headings = self._headings() if self.crowded and world.has_choices else {}

    @property
    def _pitch(self) -> Size:
        """How far apart states should be."""
        if self.crowded or not self.world.has_choices:
            return 96, 96
        return (190, 190) if self._stacked else (160, 135)

    def node_after(self, state: int, next_state: int) -> int:
        return self._repeats.get((state, next_state), next_state)

    def links(self) -> dict[Pair, float]:
        """The best chance of going from one node to another."""
        links: dict[Pair, float] = defaultdict(float)
        for (state, _), branches in self._branches.items():
            for branch in branches:
                link = state, self.node_after(state, branch.next_state)
                links[link] = max(links[link], branch.probability)
        return links

    def _linked(self) -> Array:
        linked = np.zeros((len(self._node_states),) * 2, bool)
        for one, other in self.links():
            linked[one, other] = linked[other, one] = one != other
        return linked

    def _repeat_endings(self) -> None:
        """As in the books, an ending is drawn twice if that makes the picture a straight line."""
        ending = [link for link in self.links() if self.world.terminal[link[1]]]
        if len(ending) == 2 and ending[0][1] == ending[1][1] and not self.crowded:
            self._repeats[ending[1]] = len(self._node_states)
            self._node_states.append(ending[1][1])
            if not _is_line(self._linked()):
                self._repeats.clear()
                self._node_states.pop()

    def _upright(self, points: Array) -> Array:
        """Mirrored so that “left” leads left, and otherwise so that states read in their order."""
        acting = np.flatnonzero(~self.world.terminal)
        order = np.where(self.world.terminal[self._node_states], acting.mean() + 0.01, 0)
        order[acting] = acting
        votes = 1e-4 * (order - order.mean()) @ points
        for (state, action), branches in self._branches.items():
            heading = HEADINGS.get(self.world.actions[action].name.lower(), (0, 0))
            for branch in branches:
                step = points[self.node_after(state, branch.next_state)] - points[state]
                votes += 1e3 * branch.probability * step * heading
        return np.where(votes < 0, points.max(axis=0) - points, points)

    def _nodes(self, points: Array) -> list[Node]:
        counts = points.max(axis=0) + 1
        pitch = np.array(self.size) / counts
        height = min(STATE, 0.62 * pitch.min())
        if self.crowded:
            height = min(height, 48)
        centres = (points + 0.5) * pitch
        if self._stacked and not self.crowded and counts[0] > 1:
            centres[:, 0] = self._columns_for_stacks(points)[points[:, 0]]
        nodes = []
        for state, (x, y) in zip(self._node_states, centres.tolist(), strict=True):
            letters = min(len(self.world.label(state)), LONGEST_NAME)
            width = max(height, min(letters * LETTER * 1.05 + 20, 0.66 * pitch[0]))
            radius = height / (6 if self.world.terminal[state] else 2)
            nodes.append(Node(state, Box(x, y, width, height, radius)))
        return nodes

    def _columns_for_stacks(self, points: Array) -> Array:
        """The gap that a stack of actions stands in is wider than the rest."""
        gaps = np.ones(points[:, 0].max())
        for (one, other), pairs in self._bundles(range(self.world.model.size)).items():
            if len(pairs) >= FAN:
                gaps[slice(*sorted(points[[one, other], 0]))] = 1.7
        return np.asarray(44 + np.append(0, gaps.cumsum()) / gaps.sum() * (self.size[0] - 88))

    def _bundles(self, states: Iterable[int]) -> dict[Pair, list[Pair]]:
        """Actions, by the two nodes that they mainly lie between."""
        bundles = defaultdict(list)
        for state in states:
            for action in self.world.actions_in(state):
                away = [each for each in self._branches[state, action] if each.next_state != state]
                main = max(away, key=lambda each: each.probability).next_state if away else state
                node = self.node_after(state, main)
                bundles[min(state, node), max(state, node)].append((state, action))
        return bundles

    def _link_lines(self) -> list[Array]:
        links = self.links()
        likeliest = sorted(links, key=lambda link: -links[link])[:MOST_LINKS]
        ends = dict.fromkeys((min(link), max(link)) for link in likeliest)
        return [np.array([self.nodes[node].box.centre for node in link]) for link in ends]

    def _headings(self) -> dict[Pair, tuple[Point, Point]]:
        """For each action, the point beside its state that faces where it leads, and that way."""
        headings = {}
        for (state, action), branches in self._branches.items():
            own, there = self.nodes[state].box, self.nodes[branches[0].next_state].box
            if own != there:
                along = there.centre - own.facing(there)
                way = along / np.hypot(*along)
                at = own.facing(there) + way * (own.height / 2 + 3)
                headings[state, action] = tuple(at.tolist()), tuple(way.tolist())
        return headings

    def detail(self, states: Sequence[int]) -> Detail:
        sheet, detail = Sheet(self.size), Detail()
        branches = [
            ((state, action, index), branch)
            for state in states
            for action in self.world.actions_in(state)
            for index, branch in enumerate(self._branches[state, action])
        ]
        if self.crowded:
            branches = sorted(branches, key=lambda each: -each[1].probability)[:MOST_ARROWS]
        involved = {*states, *(branch.next_state for _, branch in branches)}
        for node in self.nodes:
            sheet.add(node.box, firmly=not (self.crowded and states) or node.state in involved)
        if self.world.has_choices:
            self._place_actions(sheet, detail, states)

        joins = {}
        for (state, action, index), branch in branches:
            start = detail.actions.get((state, action), self.nodes[state].box)
            node = self.node_after(state, branch.next_state)
            joins[state, action, index] = start, node, branch
        taken = {(start, self.nodes[node].box) for start, node, _ in joins.values()}
        for (state, action), box in detail.actions.items():
            own = self.nodes[state].box
            detail.stems[state, action] = sheet.join(own, box, (box, own) in taken)
            taken.add((own, box))
        for key, (start, node, branch) in joins.items():
            end = self.nodes[node].box
            words = _words(branch.probability, branch.reward, branch.spread)
            detail.arrows[key] = Arrow(sheet.join(start, end, (end, start) in taken), node, *words)
        if not (self.crowded and states):
            self._label_starts(sheet, detail)
        # Rewards matter most, so they get the first choice of room.
        for key, arrow in sorted(detail.arrows.items(), key=lambda each: not each[1].reward):
            width = len(f"{arrow.chance} {arrow.reward}".strip()) * 6.7 + 2
            label = sheet.place_beside(Box(0, 0, width, LABEL_HEIGHT), arrow.curve)
            detail.arrows[key] = arrow._replace(label=label)
        return detail

    def _label_starts(self, sheet: Sheet, detail: Detail) -> None:
        for state in self.world.model.starts.tolist():
            own, ways = self.nodes[state].box, COMPASS[[1, 2, 3, 6, 7]]
            centres = own.centre + ways * (own.width / 2 + 22, own.height / 2 + 13)
            if label := sheet.place(Box(0, 0, 32, 12), centres, np.arange(len(ways))):
                detail.start_labels.append(label)

    def _action_box(self, action: int) -> Box:
        name = min(len(self.world.actions[action].name), LONGEST_NAME) * LETTER
        return (
            Box(0, 0, name + 64, 22, 8) if self._stacked else Box(0, 0, max(name + 12, 54), 36, 9)
        )

    def _place_actions(self, sheet: Sheet, detail: Detail, states: Sequence[int]) -> None:
        """Those between two states lie side by side. Those that stay put take what is left."""
        bundles = self._bundles(states)
        for one, other in sorted(
            bundles, key=lambda ends: (ends[0] == ends[1], -len(bundles[ends]))
        ):
            pairs, first, last = bundles[one, other], self.nodes[one].box, self.nodes[other].box
            boxes = [self._action_box(action) for _, action in pairs]
            if self._stacked:
                boxes = [max(boxes)] * len(boxes)
            along = last.centre - first.centre if one != other else self._free_side(one, detail)
            way = along / np.hypot(*along)
            across = way[::-1] * (-1, 1) * (1 if way[0] >= 0 else -1)
            middle = first.centre + along / 2
            if one == other or self.crowded:  # beside its own state
                own = self.nodes[pairs[0][0]].box
                outward = way if own == first else -way
                sides = np.abs(way) @ (own.width + boxes[0].width, own.height + boxes[0].height)
                middle = own.centre + outward * (sides / 2 + 34)
            tight = np.abs(across) @ (boxes[0].width, boxes[0].height) + 7
            roomy = np.abs(across) @ np.minimum(self.size, 260) / len(pairs)
            spacing = max(tight, min(roomy, 0.5 * np.hypot(*along)))
            margin = 0 if len(pairs) >= FAN else 9
            for index, (pair, box) in enumerate(zip(pairs, boxes, strict=True)):
                x, y = middle + across * spacing * (index - (len(pairs) - 1) / 2)
                wanted = box._replace(x=x, y=y)
                if placed := sheet.place_near(wanted, margin) or sheet.place_near(wanted, 0):
                    detail.actions[pair] = placed

    def _free_side(self, state: int, detail: Detail) -> Array:
        """The direction from a state in which there is most room."""
        own = self.nodes[state].box
        others = [*(node.box for node in self.nodes), *detail.actions.values()]
        spots = own.centre + COMPASS * (own.width / 2 + 62, own.height / 2 + 52)
        centres = np.array([box[:2] for box in others if box != own] or [(-1e3, -1e3)])
        room = np.linalg.norm(spots[:, None] - centres, axis=2).min(axis=1).clip(0, 110)
        off_page = np.maximum(np.maximum((30, 20) - spots, spots - self.size + np.array([30, 20])), 0)
        return np.asarray(COMPASS[(room - 3 * off_page.sum(axis=1)).argmax()])


def is_long(world: Mdp) -> bool:
    """Whether it is a chain with no actions to draw, which is best seen in one long row."""
    steps = {
        frozenset((state, branch.next_state))
        for state in range(world.model.size)
        for action in world.actions_in(state)
        for branch in world.branches(state, action)
        if branch.next_state != state
    }
    return not world.has_choices and len(steps) < world.model.size


def _is_line(linked: Array) -> bool:
    return bool(linked.sum(axis=1).max() <= 2 and linked.sum() == 2 * (len(linked) - 1))
