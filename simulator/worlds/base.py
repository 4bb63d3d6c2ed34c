"""What every world offers."""

import math
import operator
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Self

import gymnasium
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from simulator.common.errors import QscopeError, unknown
from simulator.common.settings import Effect, Setting, Values, parse_all
from simulator.common.words import plural

if TYPE_CHECKING:
    from simulator.worlds.gridworld.gridmap import GridMap

Array = NDArray[Any]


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
    "An episode is cut off after this many steps. The agent does not count that as an ending.",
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


class Action(NamedTuple):
    name: str
    past: str  # as in "it fired the main engine"
    key: str  # the arrow or letter that chooses it
    idle: bool = False  # whether it is the one that does nothing


class Episode(NamedTuple):
    """A finished episode, for a world to judge."""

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


class Tuning(NamedTuple):
    """How one family of agents (`table` or `network`) learns a world."""

    defaults: Values
    effort: int  # about how many steps it takes to become competent; paces the window
    caveat: str = ""


TIMED_OUT = "timed out"
LONGEST_TEST = 10_000  # steps of one greedy episode, so that a policy that never ends is judged too
CUT_OFF = -1  # the detail of a step after which the world itself says that time is up

Ability = Literal["rewind", "save", "rehearse"]
ABILITIES: dict[Ability, str] = {
    "rewind": "going back or forking",
    "save": "saving",
    "rehearse": "testing or demonstrating the policy",  # for which a twin must play episodes
}


class World(ABC):
    """The rules of a task, described for agents and views. Whoever plays it keeps the state."""

    kind: str  # the name of its registry line, and so of its painter
    title = ""  # of its preset, or the name of its file
    about: str
    default_agent = "q-learning"
    actions: tuple[Action, ...]
    # If an action is any number: the usual ones. `actions` then holds a few, for the keys.
    action_range: tuple[float, float] | None = None
    observation_space: gymnasium.Space[Any]
    action_space: gymnasium.Space[Any]
    dynamics: Dynamics
    physics: Any  # what the dynamics are handed; rebuilt by `configure`
    tuning: Mapping[str, Tuning]
    term_names: tuple[str, ...]  # a reward is the sum of these terms times `weights`
    weights: Array
    endings: tuple[str, ...] = ()
    score_name = score_title = ""
    goal: Goal | None = None
    exact_test = ""  # in words, if in place of a goal its test is that `policy_error` is 1% or less
    test_episodes = 20  # that the greedy policy is measured on, where there is no goal
    state_size = 1
    observed: tuple[str, ...] = ()  # names for an observation's numbers, if they are not the state
    real_time = False  # whether it moves of itself, so that a person can take the controls
    fallible = False  # whether its dynamics may raise `WorldFailed`
    cannot: Mapping[Ability, str] = {}  # and why not
    why_no_model = ""  # where a user would expect one
    layout: "GridMap | None" = None  # if it has a map that can be edited

    def __init__(self, **chosen: Any) -> None:
        self.settings = {setting.name: setting for setting in self.declare()}
        self.action_space = gymnasium.spaces.Discrete(len(self.actions))
        defaults = {name: setting.default for name, setting in self.settings.items()}
        self.configure(defaults | parse_all(self.settings, chosen))

    @abstractmethod
    def declare(self) -> Sequence[Setting]:
        """Its settings, `gamma` and `max_steps` among them."""

    @abstractmethod
    def configure(self, values: Values) -> None:
        """Take on these settings. Replace attributes, never change them in place: twins share."""

    @abstractmethod
    def reward_terms(self, state: Any, action: int, reward: float, detail: int) -> Sequence[float]:
        """The unweighted terms of the reward of the step just taken."""

    @abstractmethod
    def features(self, states: Array) -> Array:
        """A network's inputs, in single precision, for each row of states."""

    @abstractmethod
    def observe(self, state: Any) -> Any:
        """A state as Gymnasium's observation."""

    @abstractmethod
    def state_of(self, observation: Any) -> Any:
        """The state that an observation names, or a `QscopeError`."""

    def label(self, state: Any) -> str:
        """A state as short text. A world whose state is not a few numbers has its own."""
        return " ".join(f"{number:.3f}" for number in state)

    def prepare(self, values: Values) -> None:  # noqa: B027  (few worlds need it)
        """Once, before a run: settle what follows from its first settings, such as `tuning`."""

    @property
    def step_limit(self) -> int:
        """How many steps an episode of its test may last."""
        limit: int = self.settings["max_steps"].default
        return min(limit, LONGEST_TEST)

    def implied(self, values: Values) -> Values:
        """Defaults that follow from other settings."""
        return {}

    def scene(self, state: Any) -> Any:
        """Plain numbers from which a painter can draw this moment."""
        return state

    def action_number(self, action: Any) -> int:
        """Where an action, given as the environment's own or by name, stands in `actions`."""
        names = [each.name for each in self.actions]
        if isinstance(action, str) and action in names:
            return names.index(action)
        if hasattr(action, "__index__") and action in range(len(names)):
            return operator.index(action)
        raise unknown("action", action, [*names, *map(str, range(len(names)))])

    def own_action(self, number: Any) -> Any:
        """What `action_number` gave, as the environment's own action."""
        return int(number)

    def action_at(self, number: Any) -> Action:
        """What `action_number` gave, in words. Its name leads back to the same number."""
        action: Action = self.actions[number]
        return action

    def policy_error(self, act: Callable[[Any], Any]) -> float:
        """For an `exact_test`: how far a policy is from the best, as a share of it."""
        raise NotImplementedError

    def reveal(self, state: Any) -> Any:
        """The whole of a state, in a world whose observations may hide some of it."""
        return self.observe(state)

    def state_named(self, revealed: Any) -> Any:
        """The reverse of `reveal`, or a `QscopeError`."""
        return self.state_of(revealed)

    def insist(self, ability: Ability) -> None:
        if ability in self.cannot:
            raise QscopeError(f"{self.cannot[ability]}, so there is no {ABILITIES[ability]}")

    @property
    def shortcomings(self) -> str:
        """What it has to do without, in a sentence, if anything."""
        if not self.cannot:
            return ""
        lacking = ", and no ".join(text for each, text in ABILITIES.items() if each in self.cannot)
        return f"Since {next(iter(self.cannot.values()))}, there is no {lacking}."

    @property
    def nothing_to_win(self) -> str:
        """Why passing its test would mean nothing, if that is so."""
        return ""

    @property
    def remarks(self) -> tuple[str, ...]:
        """What its user must be told: how its file was read, or that nothing can be won."""
        return ()

    def placed(self, state: Any) -> Any:
        """The state to go on from when the user puts the agent in `state`."""
        return state

    def state_dict(self) -> Any:
        """What the episode under way needs beyond its state in order to go on, fit for JSON."""
        return None

    def load_state_dict(self, state_dict: Any) -> None:  # noqa: B027  (few worlds need it)
        """Go back to the moment of a memento, or raise a `QscopeError`. Settings stay as set."""

    def shoved(self, state: Any, push: tuple[float, float]) -> Any:
        """The state after a push to the right and upward."""
        raise QscopeError(f"there is nothing to shove in {self.kind}")

    def subject(self, state: Any) -> str:
        """How a sentence about a step from this state begins."""
        return "It"

    def narrate(self, state: Any, action: int, outcome: Outcome) -> str:
        """What came of a step, as a sentence."""
        return f"It {self.ending(outcome.detail)}." if outcome.terminated else ""

    def ending(self, detail: int) -> str:
        """How an episode ended, given its last step's detail, or −1 for the time limit."""
        if detail < 0:
            return TIMED_OUT
        return self.endings[detail] if self.endings else "ended"

    def clone(self) -> Self:
        """The same world as it is set now, to step without disturbing this one."""
        clone = object.__new__(type(self))
        clone.__dict__.update(self.__dict__)
        return clone


def finite_numbers(given: Any, count: int) -> tuple[float, ...] | None:
    """None unless it is just so many numbers, all finite."""
    try:
        numbers = np.asarray(given, float).reshape(count).tolist()
    except (TypeError, ValueError, OverflowError):
        return None
    return tuple(numbers) if all(map(math.isfinite, numbers)) else None


def with_defaults(settings: Sequence[Setting], defaults: Values) -> list[Setting]:
    return [replace(each, default=defaults.get(each.name, each.default)) for each in settings]
