"""An MDP as a picture: states on a grid, and between them their actions if there is room."""

import math
from collections import defaultdict

import numpy as np

from agents.rule import Array
from simulator.analysis.graph.detail import (
    STACK,
    Detail,
    Node,
    Pair,
    action_box,
    name_width,
    state_box,
)
from simulator.analysis.graph.grid import on_grid
from simulator.analysis.graph.sheet import COMPASS, Box, Sheet
from simulator.worlds.mdp.world import Mdp

Point = tuple[float, float]
Size = tuple[float, float]
STATE, EDGE = 56, 58  # a state's height, and how near the side of the page its centre may be
LEAST_ZOOM, MOST_ZOOM, CROWDED_ZOOM = 0.78, 1.25, 0.9
STATE_AREA, ACTION_AREA, ARROW_AREA = 11_000, 4_400, 1_900  # that each needs, with room around it
CLOSE_UP = 330, 190  # its width beside the states, or its height under them
MOST_LINKS_A_STATE = 6
HEADINGS = {"left": (-1, 0), "right": (1, 0), "up": (0, -1), "down": (0, 1)}
HEADINGS |= {"west": (-1, 0), "east": (1, 0), "north": (0, -1), "south": (0, 1)}


class Layout:
    """The first nodes are the states, in order. One more is a repeat of a terminal state.

    `zoom` turns its units into those of the `size` given. If it is `crowded` it has only states,
    with a line for each link, and leaves an area free for the close-up of one of them.
    """

    def __init__(self, world: Mdp, size: Size, with_close_up: bool = True) -> None:
        self.world = world
        self._branches = {
            (state, action): world.branches(state, action)
            for state in range(world.model.size)
            for action in world.actions_in(state)
        }
        self._most_actions = int(world.allowed[~world.terminal].sum(axis=1).max())
        self._node_states, self._repeats = list(range(world.model.size)), dict[Pair, int]()
        self.close_up_area: Box | None = None
        self.link_lines: list[Array] = []
        self.headings: dict[Pair, tuple[Point, Point]] = {}
        self.crowded = not self._lay_out_whole(size)
        if self.crowded:
            self._lay_out_states(size, with_close_up)

    @property
    def nodes(self) -> list[Node]:
        return self.whole.nodes

    def node_after(self, state: int, next_state: int) -> int:
        return self._repeats.get((state, next_state), next_state)

    def _lay_out_whole(self, size: Size) -> bool:
        """Returns whether there was room for everything."""
        world, pitch = self.world, self._pitch()
        needed = STATE_AREA * world.model.size + ARROW_AREA * len(world.table.rows)
        needed += ACTION_AREA * len(self._branches) * world.has_choices
        zoom = min(math.sqrt(size[0] * size[1] / needed), size[1] / (27 * self._most_actions))
        if zoom < LEAST_ZOOM:
            return False
        self._repeat_ending()
        linked = self._linked()
        wanted = pitch * (LEAST_ZOOM if _is_line(linked) else min(zoom, 0.9))
        points = on_grid(linked, size, tuple(wanted), self._alternatives())
        stacks = [list(ends) for ends, pairs in self._bundles().items() if len(pairs) >= STACK]
        is_square = points[:, 0].max() == points[:, 1].max()
        if stacks and is_square and not np.ptp(points[stacks[0], 0]):  # a stack must stand upright
            points = points[:, ::-1]
        points = self._upright(points)
        counts = points.max(axis=0) + 1
        self.zoom = max(min(zoom, MOST_ZOOM, *(size / counts / pitch)), LEAST_ZOOM)
        self.size = size[0] / self.zoom, size[1] / self.zoom
        centres = (points + 0.5) * self.size / counts
        is_row, is_tight = counts[0] > 2 and counts[1] == 1, self.size[0] < 2.5 * pitch[0]
        if counts[0] > 1 and (is_row or is_tight or stacks):
            centres[:, 0] = self._columns(points)[points[:, 0]]
        heights = np.ones(counts[1])
        for ends in stacks:
            heights[points[ends, 1]] = max(self._most_actions / 3.6, 1)
        centres[:, 1] = ((heights.cumsum() - heights / 2) / heights.sum() * self.size[1])[
            points[:, 1]
        ]
        sheet = self._place_states(centres, self.size / counts, STATE)
        if world.has_choices and not self._place_actions(sheet, self.size / counts):
            return False
        joins = {
            (*pair, index): (each, self.nodes[self.node_after(pair[0], each.next_state)].box)
            for pair, branches in self._branches.items()
            for index, each in enumerate(branches)
        }
        self.whole.connect(
            sheet, {state: self.nodes[state].box for state, _ in self._branches}, joins
        )
        self._mark_starts(sheet)
        self.whole.label(sheet)
        return True

    def _lay_out_states(self, size: Size, with_close_up: bool) -> None:
        self._node_states, self._repeats = list(range(self.world.model.size)), {}
        self.zoom = CROWDED_ZOOM
        self.size = width, height = size[0] / self.zoom, size[1] / self.zoom
        if with_close_up and width > height:
            across = min(CLOSE_UP[0], width / 2)
            self.close_up_area = Box(width - across / 2, height / 2, across, height, 9)
            width -= across + 8
        elif with_close_up:
            down = min(CLOSE_UP[1], height / 2)
            self.close_up_area = Box(width / 2, height - down / 2, width, down, 9)
            height -= down + 8
        links, count = self._links(), self.world.model.size
        if len(links) > MOST_LINKS_A_STATE * count:  # lines would be a tangle, so it is a list
            columns, links = math.ceil(math.sqrt(count * width / height)), []
            points = np.stack(np.divmod(np.arange(count), columns)[::-1], axis=1)
        else:
            points = self._upright(on_grid(self._linked(), (width, height), (80, 80)))
        pitch = np.array([width, height - 10]) / (points.max(axis=0) + 1)
        centres = (points + 0.5) * pitch + np.array([0, 10])
        self._mark_starts(self._place_states(centres, pitch, 48))
        for ends in dict.fromkeys((min(link), max(link)) for link in links):
            self.link_lines.append(np.array([self.nodes[node].box.centre for node in ends]))
        for pair, branches in self._branches.items():
            own, there = self.nodes[pair[0]].box, self.nodes[branches[0].next_state].box
            if links and own != there and self.world.has_choices:
                along = there.centre - own.facing(there)
                way = along / np.hypot(*along)
                at = own.facing(there) + way * (own.height / 2 + 2)
                self.headings[pair] = tuple(at.tolist()), tuple(way.tolist())

    def _pitch(self) -> Array:
        """How far apart states should be."""
        world = self.world
        long_names = max(name_width(world.table.acting) - 40, 0)
        if not world.has_choices:
            return np.array([100 + long_names, 110])
        long_names += max(name_width(world.table.actions) - 44, 0)
        return np.array([185 + long_names, 185 if self._most_actions >= STACK else 165])

    def _links(self) -> list[Pair]:
        """Each node, and one that it can lead to."""
        links = {
            (state, self.node_after(state, branch.next_state))
            for (state, _), branches in self._branches.items()
            for branch in branches
        }
        return sorted(links)

    def _linked(self) -> Array:
        linked = np.zeros((len(self._node_states),) * 2, bool)
        for one, other in self._links():
            linked[one, other] = linked[other, one] = one != other
        return linked

    def _alternatives(self) -> Array:
        """Which nodes are outcomes of one action, whose box then has arrows to both."""
        together = np.zeros((len(self._node_states),) * 2, bool)
        for (state, _), branches in self._branches.items() if self.world.has_choices else ():
            ends = [self.node_after(state, branch.next_state) for branch in branches]
            together[np.ix_(ends, ends)] = True
        np.fill_diagonal(together, False)
        return together

    def _repeat_ending(self) -> None:
        """As in the books, an ending is drawn twice if that makes the picture a straight line."""
        ending = [link for link in self._links() if self.world.terminal[link[1]]]
        if len(ending) == 2 and ending[0][1] == ending[1][1]:
            self._repeats[ending[1]] = len(self._node_states)
            self._node_states.append(ending[1][1])
            if not _is_line(self._linked()):
                self._repeats.clear()
                self._node_states.pop()

    def _upright(self, points: Array) -> Array:
        """Mirrored so that “left” leads left, and otherwise so that states read in their order."""
        acting = np.flatnonzero(~self.world.terminal)
        order = np.full(len(points), acting.mean() + 0.01)
        order[acting] = acting
        votes = 1e-4 * (order - order.mean()) @ points
        for (state, action), branches in self._branches.items():
            heading = HEADINGS.get(self.world.actions[action].name.lower(), (0, 0))
            for branch in branches:
                step = points[self.node_after(state, branch.next_state)] - points[state]
                votes += 1e3 * branch.probability * step * heading
        return np.where(votes < 0, points.max(axis=0) - points, points)

    def _columns(self, points: Array) -> Array:
        """They use the whole width, and a gap is wider the more actions stand in it."""
        gaps = np.ones(points[:, 0].max())
        for ends, pairs in self._bundles().items():
            between = slice(*sorted(points[list(ends), 0]))
            if self.world.has_choices:
                gaps[between] = np.maximum(gaps[between], min(0.8 + 0.2 * len(pairs), 1.7))
        edge = min(EDGE, self.size[0] / (len(gaps) + 1) / 2.4)
        return np.asarray(
            edge + np.append(0, gaps.cumsum()) / gaps.sum() * (self.size[0] - 2 * edge)
        )

    def _place_states(self, centres: Array, pitch: Array, tallest: float) -> Sheet:
        sheet, height = Sheet(self.size), min(tallest, 0.68 * pitch.min())
        self.whole = Detail([])
        for state, centre in zip(self._node_states, centres, strict=True):
            box = sheet.add(state_box(self.world, state, centre, height, 0.68 * pitch[0]))
            self.nodes.append(Node(state, box))
            perch = Box(box.x, box.y - 0.62 * height, 0.4 * height, 0.4 * height)
            sheet.add(perch, firmly=False)  # where the agent stands
        return sheet

    def _mark_starts(self, sheet: Sheet) -> None:
        for state in self.world.model.starts.tolist():
            own, ways = self.nodes[state].box, COMPASS[1:].round()
            centres = own.centre + ways * (own.width / 2 + 23, own.height / 2 + 11)
            centres[:, 0] -= 19 * ways[:, 0] * abs(ways[:, 1])  # a corner leaves room to be closer
            if label := sheet.place(Box(0, 0, 38, 12), centres, 0.3 * np.arange(len(ways))):
                self.whole.notes.append(("start", label))

    def _bundles(self) -> dict[Pair, list[Pair]]:
        """Actions, by the two nodes that they mainly lie between."""
        bundles = defaultdict(list)
        for (state, action), branches in self._branches.items():
            main = next((each.next_state for each in branches if each.next_state != state), state)
            node = self.node_after(state, main)
            bundles[min(state, node), max(state, node)].append((state, action))
        return bundles

    def _place_actions(self, sheet: Sheet, pitch: Array) -> bool:
        """Those between two states lie side by side. Those that stay put take what is left."""
        bundles = self._bundles()
        for one, other in sorted(bundles, key=lambda at: (at[0] == at[1], -len(bundles[at]))):
            pairs, first, last = bundles[one, other], self.nodes[one].box, self.nodes[other].box
            boxes = [action_box(self.world, *pair) for pair in pairs]
            extent = np.max([(box.width, box.height) for box in boxes], axis=0)
            along = last.centre - first.centre if one != other else self._free_side(one)
            way = along / (span := np.hypot(*along))
            across = way[::-1] * (-1, 1) * (1 if way[0] >= 0 else -1)
            middle = first.centre + along / 2
            middle[0] += way[0] * (first.width - last.width) / 4  # halfway between their edges
            tight = np.abs(across) @ extent + 6.1
            roomy = min(np.abs(across) @ np.minimum(0.8 * pitch, 330) / len(pairs), 0.6 * span)
            spacing, margin = max(tight, roomy * (one != other)), 0 if len(pairs) >= STACK else 9
            reach = (np.abs(across) * spacing * (len(pairs) - 1) + extent) / 2 + 1
            middle = np.clip(middle, reach, self.size - reach)
            for index, (pair, box) in enumerate(zip(pairs, boxes, strict=True)):
                x, y = middle + across * spacing * (index - (len(pairs) - 1) / 2)
                wanted = box._replace(x=x, y=y)
                if not (placed := sheet.place_near(wanted, margin) or sheet.place_near(wanted, 0)):
                    return False
                self.whole.actions[pair] = placed
        return True

    def _free_side(self, state: int) -> Array:
        """Twice the way from a state to the roomiest place beside it."""
        own = self.nodes[state].box
        others = [*(node.box for node in self.nodes), *self.whole.actions.values()]
        ways = COMPASS * (1, -1)  # below is best, since the agent stands above
        reach = ways * (own.width / 2 + 76, own.height / 2 + 76)
        spots, half = own.centre + reach, np.array([30, 20])
        centres = np.array([box[:2] for box in others if box != own] or [(-1e3, -1e3)])
        room = np.linalg.norm(spots[:, None] - centres, axis=2).min(axis=1).clip(0, 100)
        off_page = np.maximum(np.maximum(half - spots, spots + half - self.size), 0)
        return np.asarray(2 * reach[(room - 2 * off_page.sum(axis=1)).argmax()])


def is_long(world: Mdp) -> bool:
    """Whether it is a chain with no actions to draw, which is best seen in one long row."""
    steps = {frozenset((row.state, row.next)) for row in world.table.rows if row.state != row.next}
    return not world.has_choices and len(steps) < world.model.size


def _is_line(linked: Array) -> bool:
    return bool(linked.sum(axis=1).max() <= 2 and linked.sum() == 2 * (len(linked) - 1))
