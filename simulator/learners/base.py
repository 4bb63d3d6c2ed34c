"""What ties a learning rule to a world."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from agents.experience import Experience
from agents.rule import Array
from agents.schedule import values_at
from simulator.common import optional
from simulator.common.errors import QscopeError
from simulator.common.settings import Effect, Setting, Values
from simulator.engine.loop import AgentFunctions, Loop, LoopResult, LoopStart, make_loop
from simulator.explain.step import Explanation
from simulator.learners.clipping import Clipping
from simulator.learners.inside import Inside
from simulator.learners.policy import Estimate, Policy
from simulator.learners.tuning import Tuning
from simulator.worlds.world import World


class Compiled(NamedTuple):
    """A learner's compiled loop and its own arguments to it, for learning many runs at once.

    Each run begins from a copy of `Learner.arrays`, so building the learner must draw nothing.
    """

    loop: Loop
    encoder: Any
    agent: Any
    q: Array  # live, [state, action]
    visits: Array  # likewise


class Learner(ABC):
    """One agent in one world. Most agents are easier to write as an `ActingLearner`."""

    blown_up = "its numbers are no longer finite"  # what to say when it diverges
    settled = False  # no further step would change anything
    revised: "AgentKind | None" = None  # what it has become, if its rule was changed on the way

    def __init__(self, world: World, rng: Generator) -> None:
        self.world, self.rng = world, rng

    @abstractmethod
    def configure(self, values: Values, effect: Effect) -> None:
        """Take on changed settings. The world already has."""

    @abstractmethod
    def train(self, start: LoopStart) -> LoopResult:
        """Learn until `start.config` says to stop, or it diverges."""

    @abstractmethod
    def step(self, start: LoopStart) -> tuple[LoopResult, Explanation]:
        """`train` for one step, keeping the terms of its update."""

    @abstractmethod
    def policy(self, frozen: bool = True) -> Policy:
        """What it has learned so far. Unfrozen is cheaper, but good only until the next step."""

    def estimate(self, frozen: bool = True) -> Estimate | None:
        """The Q and V values behind its policy, if it learns them."""
        return self.policy(frozen).estimate

    def inside(self) -> Inside | None:
        """A frozen view of its replay buffer and its training, if it has such things."""
        return None

    def clipping(self) -> Clipping | None:
        """A frozen view of its latest batch, if it learns by a clipped objective."""
        return None

    @abstractmethod
    def arrays(self) -> dict[str, Array]:
        """All that it has learned or remembers, as live arrays. Saved files use their names."""

    def state_dict(self) -> Values:
        """The rest of its state, as plain numbers."""
        return {}

    def load_state_dict(self, state_dict: Values) -> None:  # noqa: B027
        """Restore `state_dict` in a newly built learner. `arrays` then has its saved shapes."""

    def check(self) -> None:  # noqa: B027
        """Refuse arrays from a file that it could not have made."""

    def compile_job(self, start: LoopStart) -> Callable[[], Any] | None:
        """Slow work, safe on another thread, after which `train` is faster and no different."""
        return None

    def compiled(self) -> Compiled | None:
        """None until `compile_job` has been done, or if that could not help."""
        return None

    def remap(self, old_rows: Array, new_rows: Array, size: int) -> None:
        """The world now has `size` states. Keep what was known of `old_rows`, now `new_rows`."""
        raise QscopeError("this agent cannot learn on a map")

    @property
    def slow_because(self) -> str:
        """A note, if `compile_job` was tried and could not help."""
        return ""

    @property
    def warning(self) -> str:
        """Why what it has learned cannot be trusted as it stands, if that is known."""
        return ""

    def revise(self, text: str) -> None:
        """Go on with a new text of the user's rule. If that cannot be used, nothing changes."""
        raise QscopeError("only a rule of your own can be changed during a run")

    def abandon_episode(self) -> None:  # noqa: B027
        """The next step will not follow from the last."""

    def explore_again(self) -> None:  # noqa: B027
        """Restart whatever has made its steps smaller since the start."""


class ActingLearner(Learner):
    """An agent that acts and learns a step at a time, in plain Python.

    `rates` holds the present ε and α, in that order, for those that it has on a schedule.
    Draw only from `self.rng`, so that the run can be replayed.
    """

    @abstractmethod
    def choose(self, state: Any, rates: Sequence[float]) -> tuple[Any, int]:
        """An action, and why it was chosen: `GREEDY`, `TIED`, `RANDOM` or `SAMPLED`."""

    @abstractmethod
    def learn(self, step: Experience, rates: Sequence[float]) -> bool:
        """False if it diverged, which stops the run with `blown_up` as the reason."""

    @abstractmethod
    def explain(self) -> Explanation:
        """The step that it has just learned from."""

    def train(self, start: LoopStart) -> LoopResult:
        functions = AgentFunctions(
            lambda _, state, rates, rng: self.choose(state, rates),
            lambda rule, _, step, rates, rng: self.learn(step, rates),
            values_at,
        )
        loop = make_loop(self.world.dynamics, functions)
        return loop(self.world.physics, None, None, *start, self.rng)

    def step(self, start: LoopStart) -> tuple[LoopResult, Explanation]:
        return self.train(start), self.explain()


def remapped(array: Array, old_rows: Array, new_rows: Array, size: int, fill: float = 0) -> Array:
    """For `Learner.remap`: a copy with `size` rows, in which `old_rows` have become `new_rows`."""
    fresh = np.full((size, *array.shape[1:]), fill, array.dtype)
    fresh[new_rows] = array[old_rows]
    return fresh


@dataclass(frozen=True)
class AgentKind:
    """What the rest of Qscope needs to know of an agent. The defaults suit a new one."""

    name: str
    title: str
    about: str
    settings: Sequence[Setting]
    build: Callable[[World, Values, Generator], Learner]

    topic: str = "Other"  # its heading in the menu

    # Where it runs.
    continuous: bool = False  # whether its action is any number, and not one of a few
    objection: Callable[[World], str] = lambda world: ""  # why it cannot run there
    takes_any_map: bool = True  # if not, a map file is opened with the world's usual agent
    library: str = ""  # one of `optional.LIBRARIES` that it cannot do without
    loading: Callable[[], str] = lambda: ""  # a note for the screen, if building it would be slow

    # Its settings.
    defaults: Callable[[World], Tuning] = lambda world: Tuning({}, effort=10_000)
    on_tiles: Callable[[World], Tuning] | None = None  # its defaults there, if it can use tiles
    implied: Callable[[Values], Values] = lambda values: {}  # defaults that follow from others
    # The first of these that it has, and that applies, says how much it explores: the top slider.
    explores_by: tuple[str, ...] = ("epsilon", "temperature", "ucb_c")
    variant: str = ""  # a setting that is chosen beside its name
    differences: Callable[[Values, World], list[str]] = lambda *_: []  # from the lectures
    family: str = ""  # agents of one family share most of their settings

    # How it learns.
    acts: bool = True  # a planner does not: it works from the world's model
    episode_name: str = "episode"
    tabular: bool = False  # it learns each Q(s,a) apart, and cuts a continuous state into bins
    learns_q: bool = True  # if not, it learns chances, and there is no distance from Q*
    on_policy: bool = False
    forgets: bool = False  # it can get worse as it trains, so its evaluations go stale sooner
    compiles: bool = False  # on a world whose dynamics do
    patience: int = 100  # `--until-solved` stops after this many times the usual steps
    checkpoint_budget: int = 24 * 2**20  # bytes; more is worth it where replaying is slow

    def same_family(self, other: "AgentKind") -> bool:
        return (self.family or self.name) == (other.family or other.name)

    def inherited(self, earlier: "AgentKind", world: World, chosen: Values) -> dict[str, Any]:
        """Which of the choices made for another agent still hold when this one takes its place."""
        if not self.same_family(earlier):
            return {name: chosen[name] for name in chosen if name in world.settings}
        lacks = {each.name for each in earlier.settings} - {each.name for each in self.settings}
        return {name: chosen[name] for name in chosen if name not in lacks}

    def exploring(self, values: Values) -> Setting | None:
        """The setting that says how much it explores, given the others."""
        declared = {each.name: each for each in self.settings}
        ways = (declared[name] for name in self.explores_by if name in declared)
        return next((each for each in ways if each.applies(values)), None)

    def sliders(self, declared: Mapping[str, Setting], values: Values) -> list[Setting]:
        """The settings that stay in view: its way of exploring, γ and α, as far as they apply."""
        exploring = self.exploring(values)
        names = [*([exploring.name] if exploring else []), "gamma", "alpha"]
        # A slider also shows its schedule, so it goes only when that does not apply.
        return [
            declared[name]
            for name in names
            if name in declared and declared.get(f"{name}_schedule", declared[name]).applies(values)
        ]

    def mismatch(self, world: World) -> str:
        """Why its kind of action is not the world's."""
        if self.continuous == bool(world.actions.range):
            return ""
        needs = "a continuous action" if self.continuous else "a finite set of actions"
        has = "has a finite set" if self.continuous else "takes any number"
        return f"it needs {needs}, and this world {has}; use {world.default_agent}"

    @property
    def unavailable(self) -> str:
        """Why it cannot run on this computer."""
        return optional.missing(self.library) if self.library else ""
