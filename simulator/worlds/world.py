"""The base classes of worlds. They share a file since each world says which of them it is."""

import copy
import math
import operator
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, Self

import gymnasium
import numpy as np

from agents.bellman import possible
from agents.exploration import MISSING
from agents.table import EXIT_ACTION
from simulator.common.errors import QscopeError
from simulator.common.settings import Setting, Values, parse_all
from simulator.worlds.base import (
    GAMMA,
    LONGEST_TEST,
    MAX_STEPS,
    Actions,
    Array,
    Dynamics,
    EpisodeState,
    Limits,
    Narrator,
    Scoring,
    finite_numbers,
)
from simulator.worlds.continuous import Axis, Push, Seen
from simulator.worlds.finite import EXIT
from simulator.worlds.gridmap import GridMap
from simulator.worlds.model import SAMPLING, Model

NOWHERE = -1  # on a board, where there is no state


class World(ABC):
    """The rules of a task, described for agents and views. Whoever plays it keeps the state."""

    kind: str  # the name of its registry line, and so of its painter
    preset = ""  # the name of the ready-made task that it is, by which learners know it
    title = ""  # of its preset, or the name of its file
    about: str
    topic = "Control"  # the heading that it stands under in the More menu
    menu_name = ""  # in that menu, if its kind would read badly there
    default_agent = "q-learning"
    actions: Actions
    scoring = Scoring()
    limits = Limits()
    dynamics: Dynamics
    physics: Any  # what the dynamics are handed; rebuilt by `configure`
    term_names: tuple[str, ...] = ("reward",)  # a reward is the sum of these times `weights`
    weights: Array = np.ones(1)
    observation_space: gymnasium.Space[Any]
    state_size = 1
    observed: tuple[str, ...] = ()  # names for an observation's numbers, if they are not the state
    hold = 1  # frames of physics in a step
    real_time = False  # whether it moves of itself, so that a person can take the controls
    layout: GridMap | None = None  # if it has a map that can be edited
    arguments: Mapping[str, Any] = {}  # a Gymnasium constructor's, each an `Argument` setting
    seed = 0  # the run's
    seeded = False  # whether its rewards are drawn from that seed, so that each run has its own
    one_step = False  # whether every episode is a single choice, with no next state

    def __init__(self, **chosen: Any) -> None:
        self.settings = {setting.name: setting for setting in self.declare()}
        defaults = {name: setting.default for name, setting in self.settings.items()}
        self.configure(defaults | parse_all(self.settings, chosen))

    @property
    def finite(self) -> "FiniteWorld | None":
        return self if isinstance(self, FiniteWorld) else None

    @property
    def continuous(self) -> "ContinuousWorld | None":
        return self if isinstance(self, ContinuousWorld) else None

    @property
    def narrator(self) -> Narrator:
        return Narrator()

    @property
    def task(self) -> str:
        """Its goal and its reward in one short line, true of its present settings and map."""
        return self.about

    @property
    def has_choices(self) -> bool:
        """If no state has two actions, Q(s,a) is just V(s), and the screen calls it that."""
        return True

    @property
    def episode_state(self) -> EpisodeState:
        return self.physics if isinstance(self.physics, EpisodeState) else EpisodeState()

    def declare(self) -> Sequence[Setting]:
        """Its settings, `gamma` and `max_steps` among them."""
        return GAMMA, MAX_STEPS

    def implied(self, values: Values) -> Values:
        """Defaults that follow from other settings."""
        return {}

    @abstractmethod
    def configure(self, values: Values) -> None:
        """Take on these settings. Replace attributes, never change them in place: clones share."""

    def use_seed(self, seed: int) -> None:
        """Before a run. A `seeded` world draws its rewards again."""
        self.seed = seed

    def noun(self, unit: str) -> str:
        """Its own word for a "step" or an "episode"."""
        return unit

    def clone(self) -> Self:
        """The same world as it is set now, to step without disturbing this one."""
        return copy.copy(self)

    def set_layout(self, layout: GridMap, values: Values) -> None:
        """Go on with an edited map. In place, since a learner holds this very world."""
        self.layout = layout
        self.configure(values)

    def is_exit(self, state: Any) -> bool:
        """Whether every action here is the same one move, which pays and ends the episode."""
        return False

    def actions_in(self, state: Any) -> Sequence[int]:
        """The numbers of the actions that this state has."""
        return range(len(self.actions))

    def action_name(self, state: Any, action: Any) -> str:
        return EXIT if self.is_exit(state) else self.actions.at(action).name

    def action_number(self, state: Any, action: Any) -> Any:
        """It also takes any name that `action_name` gives in this state."""
        exits = isinstance(action, str) and action == EXIT and self.is_exit(state)
        return EXIT_ACTION if exits else self.actions.number(action)

    def reward_terms(self, state: Any, action: int, reward: float, detail: int) -> Sequence[float]:
        """The unweighted terms of the reward of the step just taken."""
        return (reward,)

    @abstractmethod
    def features(self, states: Array) -> Array:
        """A network's inputs, in single precision, for each row of states."""

    @abstractmethod
    def observe(self, state: Any) -> Any:
        """A state as Gymnasium's observation."""

    @abstractmethod
    def state_of(self, observation: Any) -> Any:
        """The state that an observation names, or a `QscopeError`."""

    def state_after(self, state: Any, action: Any, observation: Any) -> Any:
        """`state_of`, for states that carry their past. `state` is None as an episode begins."""
        return self.state_of(observation)

    @property
    def seen_names(self) -> tuple[str, ...]:
        """`observed`, and then names for whatever the agent is shown of the past."""
        return self.observed

    def reveal(self, state: Any) -> Any:
        """The whole of a state, in a world whose observations may hide some of it."""
        return self.observe(state)

    def state_named(self, revealed: Any) -> Any:
        """The reverse of `reveal`, or a `QscopeError`."""
        return self.state_of(revealed)

    def label(self, state: Any) -> str:
        """A state as short text."""
        return " ".join(f"{number:.3f}" for number in state)

    def scene(self, state: Any) -> Any:
        """Plain numbers from which a painter can draw this moment."""
        return state

    def placed(self, state: Any) -> Any:
        """The state to go on from when the user puts the agent in `state`."""
        return state

    def shoved(self, state: Any, push: Push) -> Any:
        """The state to go on from when the user strikes the agent. No time passes."""
        raise QscopeError(f"there is nothing to shove in {self.title or self.kind}")

    @property
    def can_be_shoved(self) -> bool:
        return type(self).shoved is not World.shoved

    @property
    def step_limit(self) -> int:
        """How many steps an episode of its test may last."""
        limit: int = self.settings["max_steps"].default
        return min(limit, LONGEST_TEST)

    @property
    def nothing_to_win(self) -> str:
        """Why passing its test would mean nothing, if that is so."""
        return ""

    @property
    def remarks(self) -> tuple[str, ...]:
        """What its user must be told: how its file was read, or that nothing can be won."""
        return ()


class FiniteWorld(World):
    """Numbered states and a known model, which is sampled to take a step."""

    dynamics = SAMPLING
    physics: Model
    states: Array  # those that exist: a grid's walls are numbered but left out here
    terminal: Array  # for each state
    payouts: Array  # each state's own reward
    pays_on_leaving: bool
    one_exit = True  # if not, each action of a terminal state is learned by itself
    _terms: Array

    @property
    def model(self) -> Model:
        return self.physics

    @property
    def narrator(self) -> Narrator:
        return FiniteNarrator(self)

    @property
    def allowed(self) -> Array:
        """Which actions each state has, as [state, action]. A terminal state has them all."""
        return possible(self.model.probability)

    def masked(self, values: Array | float) -> Array:
        """A new [state, action] table of these values, `MISSING` where a state lacks the action."""
        return np.where(self.allowed, values, MISSING)

    def rewards_for(self, seeds: Sequence[int]) -> Array:
        """`model.reward` as each of these seeds would have it."""
        return np.broadcast_to(self.model.reward, (len(seeds), *self.model.reward.shape))

    @property
    def has_exits(self) -> bool:
        """Whether each episode ends by taking the exit of a terminal state."""
        return self.pays_on_leaving and self.one_exit

    @property
    def exits(self) -> Array:
        """`is_exit` for each state."""
        return self.terminal & self.has_exits

    def is_exit(self, state: int) -> bool:
        return self.has_exits and bool(self.terminal[state])

    def state_visits(self, visits: Array) -> Array:
        """From the visits of every pair. An exit's count stands under each of the actions."""
        return np.where(self.exits, visits[:, 0], visits.sum(axis=1))

    @property
    def slip(self) -> float:
        """The usual chance that a move goes astray."""
        return 1 - float(self.model.probability.max(axis=2)[self.allowed].mean())

    @property
    def steps_cost(self) -> bool:
        """Whether an ordinary step has a reward below zero."""
        return bool(np.median(self.model.reward) < 0)

    def label(self, state: int) -> str:
        return str(self.observe(state))

    def place_name(self, state: int) -> str:
        """A state as it is named in a sentence."""
        return f"state {self.label(state)}"

    def board_of(self, state: int) -> Array:
        """State numbers as [row, column], with `state` among them."""
        return np.arange(self.model.size).reshape(self.layout.shape if self.layout else (1, -1))

    def build_model(
        self,
        branches: Sequence[float],
        next_state: Array,
        terms: Array,
        ends: Array,
        starts: Array,
        openings: Array | None = None,
    ) -> None:
        """Arrays are indexed [state, action, branch]; `branches` are the chances of each."""
        count = 1 if branches[0] == 1 else len(branches)  # a sure move draws no random number
        next_state, ends = next_state[:, :, :count], ends[:, :, :count]
        self._terms = terms
        self.physics = Model(
            np.broadcast_to(np.array(branches[:count], float), next_state.shape).copy(),
            np.ascontiguousarray(next_state, np.int32),
            np.ascontiguousarray(np.einsum("...i,i", terms[:, :, :count], self.weights)),
            np.ascontiguousarray(ends),
            np.ascontiguousarray(starts, np.int32),
            np.ascontiguousarray(starts if openings is None else openings, np.int32),
        )
        self.observation_space = gymnasium.spaces.Discrete(self.model.size)

    def reward_terms(self, state: int, action: int, reward: float, detail: int) -> Sequence[float]:
        terms: Sequence[float] = self._terms[state, action, detail]
        return terms

    def features(self, states: Array) -> Array:
        one_hot = np.zeros((len(states), self.model.size), np.float32)
        one_hot[np.arange(len(states)), states[:, 0].astype(np.int64)] = 1
        return one_hot

    def observe(self, state: int) -> int:
        return int(state)

    def state_of(self, observation: Any) -> int:
        """A state by its number or, as text, by its label."""
        if isinstance(observation, str | tuple):
            label = str(observation).strip("()").replace(" ", "")
            labelled = (state for state in self.states if self.label(state) == label)
            state = next(labelled, -1)
        else:
            state = operator.index(observation) if hasattr(observation, "__index__") else -1
        if state not in self.states:
            first, last = self.states[0], self.states[-1]
            wanted = f"a label from '{self.label(first)}' to '{self.label(last)}'"
            if not isinstance(observation, str | tuple):
                wanted = f"a number from {first} to {last} or {wanted}"
            walls = ", and not a wall" * (len(self.states) < self.model.size)
            raise QscopeError(f"no state {observation!r}; give {wanted}{walls}")
        return int(state)


class FiniteNarrator(Narrator):
    def __init__(self, world: FiniteWorld) -> None:
        super().__init__()
        self.world = world

    def subject(self, state: int) -> str:
        return f"From {self.world.place_name(state)} it"


class ContinuousWorld(World):
    """Its state is a vector of numbers, which physics moves one frame at a time."""

    axes: tuple[Axis, ...]
    slice_axes: tuple[int, int]  # the pair that says most about a policy
    frame_seconds: float
    frame_limit: int  # of the stock environment, and so of the world's test
    real_time = True
    whole_numbers = False  # whether it observes nothing else

    def __init__(self, **chosen: Any) -> None:
        self.use_axes(self.axes)
        super().__init__(**chosen)

    @property
    def state_size(self) -> int:  # type: ignore[override]
        return len(self.axes)

    @property
    def step_seconds(self) -> float:
        return self.hold * self.frame_seconds

    @property
    def step_limit(self) -> int:
        return min(math.ceil(self.frame_limit / self.hold), LONGEST_TEST)

    @property
    def idle_action(self) -> int:
        """The one that does least, taken while no key is held."""
        idle = [action.idle for action in self.actions]
        return idle.index(True) if any(idle) else len(idle) // 2

    @property
    def random_play(self) -> Sequence[Seen]:
        """A few steps, if a learner has nothing else from which to choose its defaults."""
        return ()

    def use_axes(self, axes: Sequence[Axis]) -> None:
        """Before a run: take these in place of its own."""
        self.axes = tuple(axes)
        self._scales = np.array([axis.scale for axis in axes], np.float32)
        self._centres = np.array([axis.centre for axis in axes], np.float32)

    def implied(self, values: Values) -> Values:
        return {"max_steps": math.ceil(self.frame_limit / values.get("hold", 1))}

    def features(self, states: Array) -> Array:
        scaled: Array = (states - self._centres) * self._scales
        return scaled

    def observe(self, state: Any) -> Array:
        return np.array(state, self.observation_space.dtype)

    def state_of(self, observation: Any) -> Any:
        numbers = finite_numbers(observation, self.state_size)
        if numbers is None:
            names = ", ".join(axis.symbol for axis in self.axes)
            raise QscopeError(
                f"a state is {self.state_size} numbers ({names}), not {observation!r}"
            )
        return numbers
