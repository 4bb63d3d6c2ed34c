"""What the two kinds of Gymnasium world share."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from operator import attrgetter
from typing import Any, Self

from simulator.common.errors import QscopeError
from simulator.common.settings import Setting
from simulator.common.words import brief
from simulator.worlds.base import GAMMA, MAX_STEPS, Action, Actions, Goal, Limits
from simulator.worlds.gym.known import known_of
from simulator.worlds.gym.origin import PREFIX, Origin
from simulator.worlds.gym.spaces import ActionValues
from simulator.worlds.world import World

USUAL_LIMIT = 500  # for an environment that has none of its own
MOST_KEYS = 9
NO_PUSH = "0", "0, 0"
LEVEL_KEYS = "left", "", "down", "", "right"  # of one continuous number


class GymActions(Actions):
    values: ActionValues

    def own(self, number: int) -> Any:
        return self.values.own(number)

    def number(self, action: Any) -> int:
        names = [each.name for each in self]
        if isinstance(action, str):
            number = names.index(action) if action in names else None
        else:
            number = self.values.number(action)
        if number is None:
            raise QscopeError(
                f"no action {action!r}; give one in {self.values.space} or a name from "
                f"'{names[0]}' to '{names[-1]}'"
            )
        return number


class GymWorld(World):
    about = "A Gymnasium environment."
    no_pictures = ""  # why not, if there are none

    def __init__(self, origin: Origin) -> None:
        self.origin, self.title = origin, origin.title
        self.known = known_of(origin)
        self.preset = PREFIX + origin.id if self.known.about else ""
        self.actions = self._actions(self.known.actions or _plain_actions(origin))
        self.limit = origin.limit or self.known.limit or USUAL_LIMIT
        self.scoring = self.scoring._replace(goal=_goal(origin), episodes=self.known.test_episodes)
        if origin.options is None:
            self.limits = Limits({"save": f"no Gymnasium id builds this {self.title} again"})
        if origin.wrappers and origin.has_table:
            self.limits = self.limits._replace(
                why_no_model=f"its table P is not used, since {' and '.join(origin.wrappers)} "
                "around it may change what it does"
            )
        if not origin.draws:
            self.no_pictures = "it has no rgb_array render mode"
        elif not origin.rebuildable:
            self.no_pictures = "it cannot be copied"
        super().__init__()

    def _actions(self, named: Iterable[Action]) -> Actions:
        actions = GymActions(named)
        actions.values = self.origin.actions
        return actions

    @property
    def task(self) -> str:
        return f"{self.known.task or 'Collect as much reward as possible.'} {self._pays}"

    @property
    def _pays(self) -> str:
        """Arguments may change the reward, so what is known holds only without them."""
        known = "" if self.origin.options else self.known.pays
        return known or "The environment's own code decides what a step pays."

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
        if self.limits.cannot.keys() != other.limits.cannot.keys():
            when = "no longer" if other.limits.cannot else "now"
            return f"it {when} repeats an episode from its seed"
        return ""

    def take_on(self, other: Self) -> None:
        """Run the code of another version that fits. The axes and actions stay as learned."""
        self.origin, self.physics, self.arguments = other.origin, other.physics, other.arguments
        self.scoring, self.no_pictures = other.scoring, other.no_pictures


def _goal(origin: Origin) -> Goal | None:
    if (threshold := origin.threshold) is None:
        return None
    text = f"it averages {brief(threshold)} or more over 100 new episodes with no random moves"
    return Goal(f"{text}, Gymnasium's pass mark", attrgetter("score"), threshold, threshold)


def _whole_numbers(world: World) -> list[bool]:
    return [axis.whole for axis in world.continuous.axes] if world.continuous else []


def _plain_actions(origin: Origin) -> tuple[Action, ...]:
    names, discretised = origin.actions.names, origin.actions.discretised
    keys = [str(number + 1) if number < MOST_KEYS else "" for number in range(len(names))]
    if discretised and len(names) == len(LEVEL_KEYS):
        keys = list(LEVEL_KEYS)
    verb = "applied" if discretised else "took"
    pairs = zip(names, keys, strict=True)
    return tuple(Action(name, f"{verb} {name}", key, name in NO_PUSH) for name, key in pairs)
