"""What the two kinds of Gymnasium world share."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np

from simulator.common.errors import QscopeError
from simulator.common.settings import Setting
from simulator.common.words import brief
from simulator.worlds.base import GAMMA, MAX_STEPS, Action, Goal, World
from simulator.worlds.continuous import ContinuousWorld
from simulator.worlds.gym.arguments import Argument
from simulator.worlds.gym.known import KNOWN, Known
from simulator.worlds.gym.origin import Origin

USUAL_LIMIT = 500  # for an environment that has none of its own
MOST_KEYS = 9
NO_PUSH = "0", "0, 0"
LEVEL_KEYS = "left", "", "down", "", "right"  # of one continuous number


class GymWorld(World):
    about = "A Gymnasium environment."
    term_names = ("reward",)
    weights = np.ones(1)
    no_pictures = ""  # why not, if there are none
    arguments: Mapping[str, Argument] = {}  # of its constructor, as its code now stands

    def __init__(self, origin: Origin) -> None:
        self.origin, self.title = origin, origin.title
        # A wrapper may have changed what the numbers mean.
        known = KNOWN.get(origin.id, Known()) if origin.plain else Known()
        fits = len(known.actions) in (0, len(origin.actions.names))
        self.known = known if fits else Known()
        self.actions = self.known.actions or _plain_actions(origin)
        self.limit = origin.limit or self.known.limit or USUAL_LIMIT
        if (threshold := origin.threshold) is not None:
            text = (
                f"its mean return over 100 fresh greedy episodes is at least {brief(threshold)}, "
                "Gymnasium's threshold"
            )
            self.goal = Goal(text, lambda episode: episode.score, threshold, threshold)
        self.test_episodes = self.known.test_episodes
        if origin.options is None:
            self.cannot = {"save": f"no Gymnasium id builds this {self.title} again"}
        if origin.wrappers and origin.has_table:
            self.why_no_model = (
                f"its table P is not used, since {' and '.join(origin.wrappers)} around it may "
                "change what it does"
            )
        if not origin.draws:
            self.no_pictures = "it has no rgb_array render mode"
        elif not origin.rebuildable:
            self.no_pictures = "it cannot be copied"
        super().__init__()

    def declare(self) -> Sequence[Setting]:
        gamma = replace(GAMMA, default=self.known.gamma, scale="horizon")
        return gamma, replace(MAX_STEPS, default=min(self.limit, int(MAX_STEPS.high)))

    def misfit(self, other: "GymWorld") -> str:
        """Why what was learned here cannot go on in another version of it, if it cannot."""
        ours, theirs = self.origin, other.origin
        if ours.observations.space != theirs.observations.space:
            return "its observations have changed"
        if ours.actions.space != theirs.actions.space:
            return "its actions have changed"
        if self.kind != other.kind:
            return "its table P has come or gone"
        if _whole_numbers(self) != _whole_numbers(other):
            return "the numbers that it observes are of another kind"
        if self.cannot.keys() != other.cannot.keys():
            return f"it {'no longer' if other.cannot else 'now'} repeats an episode from its seed"
        return ""

    def take_on(self, other: Self) -> None:
        """Behave as another version that fits. What the agent's view of it rests on is kept."""
        self.origin, self.physics, self.arguments = other.origin, other.physics, other.arguments
        self.goal, self.no_pictures = other.goal, other.no_pictures

    def reward_terms(self, state: Any, action: int, reward: float, detail: int) -> Sequence[float]:
        return (reward,)

    def own_action(self, number: int) -> Any:
        return self.origin.actions.own(number)

    def action_number(self, action: Any) -> int:
        names = [each.name for each in self.actions]
        if isinstance(action, str):
            number = names.index(action) if action in names else None
        else:
            number = self.origin.actions.number(action)
        if number is None:
            raise QscopeError(
                f"no action {action!r}; give one in {self.origin.actions.space} or a name from "
                f"'{names[0]}' to '{names[-1]}'"
            )
        return number


def _whole_numbers(world: World) -> list[bool]:
    return [axis.whole for axis in world.axes] if isinstance(world, ContinuousWorld) else []


def _plain_actions(origin: Origin) -> tuple[Action, ...]:
    names, discretised = origin.actions.names, origin.actions.discretised
    keys = [str(number + 1) if number < MOST_KEYS else "" for number in range(len(names))]
    if discretised and len(names) == len(LEVEL_KEYS):
        keys = list(LEVEL_KEYS)
    verb = "applied" if discretised else "took"
    pairs = zip(names, keys, strict=True)
    return tuple(Action(name, f"{verb} {name}", key, name in NO_PUSH) for name, key in pairs)
