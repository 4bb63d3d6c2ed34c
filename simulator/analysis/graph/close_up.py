"""One state of a crowded MDP, its actions and where they lead: a backup diagram."""

import numpy as np

from simulator.analysis.graph.detail import STACK, Detail, Node, action_box, state_box
from simulator.analysis.graph.sheet import Box, Sheet
from simulator.worlds.mdp.world import Mdp

STATE, GAP, NOTE = 44, 7, 20
MOST_ARROWS = 10


def close_up(world: Mdp, area: Box, state: int, action: int | None, branch: int | None) -> Detail:
    """If they do not all fit, this action and this branch of it are among those shown."""
    left, right = area.x - area.width / 2, area.x + area.width / 2
    room, middle = area.height - 2 * NOTE, area.y

    def column(count: int, widest_pitch: float) -> list[float]:
        pitch = min(room / max(count, 1), widest_pitch)
        return [middle + pitch * (row - (count - 1) / 2) for row in range(count)]

    sheet = Sheet((right, area.y + area.height / 2))
    own = sheet.add(state_box(world, state, np.array([left + 36, middle]), STATE, 64))
    detail, every = Detail([Node(state, own)]), list(world.actions_in(state))
    if not every:
        return detail
    action = every[0] if action not in every else action
    like = action_box(world, state, every[0])
    fitting = max(int(room // (like.height + GAP)), 1)
    first = min(every.index(action) // fitting * fitting, max(len(every) - fitting, 0))
    actions = every[first : first + fitting]
    if world.has_choices:
        for each, y in zip(actions, column(len(actions), 96), strict=True):
            box = action_box(world, state, each)._replace(x=area.x - 18, y=y)
            detail.actions[state, each] = sheet.add(box)

    branches = {
        (state, each, index): outcome
        for each in actions
        for index, outcome in enumerate(world.branches(state, each))
    }
    most = min(MOST_ARROWS, max(int(room // (STATE - 8 + GAP)), 1))
    total = len(branches)
    if total > most or len(every) >= STACK:
        own_keys = sorted(
            (key for key in branches if key[1] == action), key=lambda k: k[2] != branch
        )
        branches = {key: branches[key] for key in sorted(own_keys[:most])}
    targets = list(dict.fromkeys(outcome.next_state for outcome in branches.values()))
    height, ends = min(STATE, room / len(targets) - GAP), {}
    for target, y in zip(targets, column(len(targets), 84), strict=True):
        ends[target] = sheet.add(state_box(world, target, np.array([right - 36, y]), height, 64))
        detail.nodes.append(Node(target, ends[target]))
    joins = {key: (outcome, ends[outcome.next_state]) for key, outcome in branches.items()}
    detail.connect(sheet, {state: own}, joins)
    detail.label(sheet)
    shown = [(len(actions), len(every), "actions"), (len(branches), total, "arrows")]
    if note := ", ".join(f"{some} of {all_} {what}" for some, all_, what in shown if some < all_):
        detail.notes.append((note, Box(area.x, middle + (room + NOTE) / 2, area.width, NOTE)))
    return detail
