"""The parts that a world is made of."""

import math
import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal, NamedTuple

import gymnasium
import numpy as np
from numpy.random import Generator

from agents.rule import Array as Array
from simulator.common.errors import QscopeError, unknown
from simulator.common.settings import Effect, Setting, Values
from simulator.common.words import plural

TIMED_OUT = "timed out"
LONGEST_TEST = 10_000  # steps of one greedy episode, so that a policy that never ends is scored too
CUT_OFF = -1  # the detail of a step after which the world itself says that time is up


def _horizon(gamma: float) -> str:
    if gamma == 0:
        return "only the next reward counts"
    if gamma == 1:
        return "every later reward counts in full"
    return f"looks about {plural(round(1 / (1 - gamma)), 'step')} ahead"


GAMMA = Setting(
    "gamma", "Discount", 0.9,
    "How much a reward one step later is worth. Low is impatient; high plans far ahead.",
    symbol="γ", effect=Effect.ANSWER, meaning=_horizon,
)  # fmt: skip
MAX_STEPS = Setting(
    "max_steps", "Time limit", 100,
    "An episode (one attempt) is cut off after this many steps. The agent learns as if it could "
    "have gone on.",
    low=1, high=100_000_000, slider=(10, 100_000), scale="log", fold="Episodes",
    meaning=lambda steps: f"at most {steps:,} steps an episode",
)  # fmt: skip


class Outcome(NamedTuple):
    """What one step led to."""

    state: Any
    reward: float
    terminated: bool
    detail: int  # which way the step went: a slip, or the kind of ending
    score: float  # what it adds to the world's fixed measure, however the reward is edited


class Dynamics(NamedTuple):
    """A world's two functions. If they are pure and `compilable`, tables run them at full speed."""

    restart: Callable[[Any, Generator], Any]  # (physics, rng) -> state
    advance: Callable[[Any, Any, int, Generator], Outcome]  # (physics, state, action, rng)
    compilable: bool


class EpisodeState:
    """What an episode needs beyond its state in order to go on. Most worlds need nothing.

    Physics that holds such state, as Box2D does, derives from this, and so is saved and rewound.
    """

    def state_dict(self) -> Any:
        """Plain values, fit for JSON."""
        return None

    def load_state_dict(self, state_dict: Any) -> None:
        """Go back to that moment, or raise a `QscopeError`. Settings stay as they are."""


class Action(NamedTuple):
    name: str
    past: str  # as in "it fired the main engine"
    key: str  # the arrow or letter that chooses it
    idle: bool = False  # whether it is the one that does nothing


class Actions(tuple[Action, ...]):
    """A world's actions. Agents and the dynamics know each by its number."""

    # If an action is any real number: the usual ones. The tuple then holds a few, for the keys.
    range: tuple[float, float] | None = None

    @property
    def space(self) -> gymnasium.Space[Any]:
        return gymnasium.spaces.Discrete(len(self))

    def number(self, action: Any) -> int:
        """Of an action given as the environment's own, or by name."""
        names = [each.name for each in self]
        if isinstance(action, str) and action in names:
            return names.index(action)
        if hasattr(action, "__index__") and action in range(len(names)):
            return operator.index(action)
        raise unknown("action", action, [*names, *map(str, range(len(names)))])

    def own(self, number: Any) -> Any:
        """As the environment's own action."""
        return int(number)

    def at(self, number: Any) -> Action:
        """In words. Its name leads back to the same number."""
        action: Action = self[number]
        return action


class Narrator:
    """Puts a step into words."""

    at_time_limit = TIMED_OUT  # other words suit a world where lasting that long is the aim

    def __init__(self, *endings: str) -> None:
        self.endings = endings  # by the detail of an episode's last step

    def subject(self, state: Any) -> str:
        """How a sentence about a step from this state begins."""
        return "It"

    def result(self, state: Any, action: int, outcome: Outcome) -> str:
        """What came of a step, as a sentence."""
        return f"It {self.ending(outcome.detail)}." if outcome.terminated else ""

    def ending(self, detail: int) -> str:
        """How an episode ended, given its last step's detail, or −1 for the time limit."""
        if detail < 0:
            return TIMED_OUT
        if detail >= len(self.endings) > 0:
            raise QscopeError(f"an episode ended with detail {detail}, which no ending stands for")
        return self.endings[detail] if self.endings else "ended"

    def in_words(self, ending: str) -> str:
        return self.at_time_limit if ending == TIMED_OUT else ending

    def label(self, ending: str) -> str:
        """Short enough for a chart."""
        return ending if self.in_words(ending) == ending else "lasted to the end"


class Episode(NamedTuple):
    """A finished episode, for a goal to grade."""

    states: list[Any]  # those that it acted from, up to `LONGEST_TEST` of them
    total: float
    discounted: float
    score: float
    ending: str
    unkept: int = 0  # how many more it acted from

    @property
    def length(self) -> int:
        return len(self.states) + self.unkept


class Goal(NamedTuple):
    """A world's own test: the mean grade of fresh greedy episodes reaches the pass mark."""

    text: str
    grade: Callable[[Episode], float]
    pass_mark: float
    score_line: float  # where the test lies on a curve of scores
    episodes: int = 100


class Scoring(NamedTuple):
    """How a policy is measured."""

    name: str = ""  # of the sum of `Outcome.score`, if that is not simply the return
    title: str = ""
    goal: Goal | None = None
    episodes: int = 20  # that the greedy policy is measured on, where there is no goal
    exact_test: str = ""  # in words, if in place of a goal `policy_error` must be 1% or less
    # How far a policy, given as state -> action, is from the best, as a share of the best.
    policy_error: Callable[[Callable[[Any], Any]], float] = lambda act: math.inf


Ability = Literal["rewind", "save", "evaluate"]
ABILITIES: dict[Ability, str] = {
    "rewind": "going back or forking",
    "save": "saving",
    "evaluate": "testing or demonstrating the policy",  # for which a clone must play episodes
}


class Limits(NamedTuple):
    """What a world made of someone else's code may be unable to do."""

    cannot: Mapping[Ability, str] = {}  # and why not
    why_no_model: str = ""  # where a user would expect one

    def insist(self, ability: Ability) -> None:
        if ability in self.cannot:
            raise QscopeError(f"{self.cannot[ability]}, so there is no {ABILITIES[ability]}")

    @property
    def summary(self) -> str:
        """What it has to do without, in a sentence, if anything."""
        if not self.cannot:
            return ""
        lacking = ", and no ".join(text for each, text in ABILITIES.items() if each in self.cannot)
        return f"Since {next(iter(self.cannot.values()))}, there is no {lacking}."


def finite_numbers(given: Any, count: int) -> tuple[float, ...] | None:
    """None unless it is just so many numbers, all finite."""
    try:
        numbers = np.asarray(given, float).reshape(count).tolist()
    except (TypeError, ValueError, OverflowError):
        return None
    return tuple(numbers) if all(map(math.isfinite, numbers)) else None


def with_defaults(settings: Sequence[Setting], defaults: Values) -> list[Setting]:
    return [replace(each, default=defaults.get(each.name, each.default)) for each in settings]
