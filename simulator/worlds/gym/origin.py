"""Where an environment comes from, and whether there can be another just like it.

Nothing here closes an environment: Gymnasium's `close()` may call `pygame.quit()`.
"""

import copy
import importlib
import json
import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any

import gymnasium
import numpy as np
from gymnasium import wrappers
from gymnasium.envs import registration
from gymnasium.utils import EzPickle

from simulator.common.errors import QscopeError
from simulator.common.settings import Values
from simulator.common.shell import install_commands
from simulator.worlds.base import Array
from simulator.worlds.continuous import Seen
from simulator.worlds.gym.arguments import differs
from simulator.worlds.gym.env_file import EnvFault, EnvFile
from simulator.worlds.gym.observations import Observations
from simulator.worlds.gym.probe import probe, survey
from simulator.worlds.gym.spaces import ActionValues

Env = gymnasium.Env[Any, Any]
KIND, PREFIX = "gym", "gym:"
# The wrappers that change no observation or reward. `gymnasium.make` adds the first three.
USUAL = (
    wrappers.TimeLimit, wrappers.OrderEnforcing, wrappers.PassiveEnvChecker,
    wrappers.RecordEpisodeStatistics,
)  # fmt: skip


def message_of(error: Exception) -> str:
    if isinstance(error, EnvFault):
        return str(error)
    return " ".join(f"{type(error).__name__}: {error}".split()).removesuffix(":")


def _with_our_hint(error: Exception) -> str:
    """Gymnasium's own `pip install` may be no command here, or one for another Python."""
    message = " ".join(str(error).split())
    if packages := re.findall(r"""pip install ["']?(\w[\w-]*(?:\[[\w,-]+\])?)""", message):
        return f"it needs a package that is not installed; run:{install_commands(*packages)}"
    return message


def id_in(name: str) -> str:
    return name[len(PREFIX) :]


def imported_by(name: str) -> str:
    """The module that `gym:module:Name` makes Gymnasium import, if the name has that form."""
    return id_in(name).rpartition(":")[0]


def registered_maker(name: str) -> tuple[Callable[..., Any], Values] | None:
    """What makes the environment of this id, and the arguments that it is registered with."""
    module, _, name = name.rpartition(":")
    # Making it reports whatever is wrong.
    with suppress(Exception), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        if module:
            importlib.import_module(module)
        space, short, version = registration.parse_env_id(name)
        if version is None:
            version = registration.find_highest_version(space, short)
        spec = gymnasium.spec(registration.get_env_id(space, short, version))
        entry = spec.entry_point
        return entry if callable(entry) else registration.load_env_creator(str(entry)), spec.kwargs
    return None


def _threshold(spec: registration.EnvSpec, limit: int | None) -> float | None:
    """It belongs to the task as registered: other arguments or another limit make another task."""
    usual, maker = gymnasium.registry.get(spec.id), registered_maker(spec.id)
    if usual and (limit != usual.max_episode_steps or (maker and differs(*maker, spec.kwargs))):
        return None
    return spec.reward_threshold


def _layers(env: Env) -> Iterator[Env]:
    while isinstance(env, gymnasium.Wrapper):
        yield env
        env = env.env


class Origin:
    """What is known of an environment, and a way to build it. Light enough to send to a process."""

    options: Values | None = None  # with which its id builds it; None if no id does
    handed: Env | None = None
    rebuildable = True
    file: EnvFile | None = None  # of the user's, if it comes from one
    fault = ""  # that the file's code raised in a little random play

    def __init__(self, env: Env, title: str) -> None:
        self.title = title
        core = env.unwrapped
        try:
            self.observations = Observations(env.observation_space)
            self.actions = ActionValues(env.action_space)
        except (QscopeError, AttributeError) as error:
            raise QscopeError(f"{title} cannot be used: {error}") from error
        limits = [
            int(each._max_episode_steps)
            for each in _layers(env)
            if isinstance(each, wrappers.TimeLimit)
        ]
        self.limit = min(limits, default=None)
        self.wrappers = [
            type(each).__name__ for each in _layers(env) if not isinstance(each, USUAL)
        ]
        self.plain = not self.wrappers
        self.has_table = hasattr(core, "P")
        self.id = core.spec.id if core.spec else ""
        # A wrapper may change the rewards, and then the threshold is no longer theirs.
        self.threshold = _threshold(core.spec, self.limit) if core.spec and self.plain else None
        self.frame_seconds = 1 / (env.metadata.get("render_fps") or 30)
        self.draws = "rgb_array" in env.metadata.get("render_modes", ())

    def build(self, drawing: bool = False) -> Env:
        raise NotImplementedError

    def lend(self) -> Env | None:
        """The user's own object, for the first run to step. Later ones get copies if they can."""
        env = self.handed
        if self.rebuildable:
            self.handed = None
        return env

    def specimen(self) -> Env:
        """One to look into and try out."""
        return self.handed if self.handed is not None and not self.rebuildable else self.build()

    def _probe(self, env: Env) -> list[Seen]:
        return probe(env, self.observations, self.actions)

    @cached_property
    def sample(self) -> list[Seen]:
        """A little random play, always the same if the environment heeds its seed."""
        return self._probe(self.specimen())

    @cached_property
    def survey(self) -> Array:
        """The states of longer random play, a row each."""
        return survey(self.specimen(), self.observations, self.actions, self.limit)

    @cached_property
    def replays(self) -> bool:
        """Whether a seed and actions decide an episode, whatever was played before it."""
        if not self.rebuildable:
            return False
        env = self.build()
        return self._probe(env) == self.sample == self._probe(env)

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"handed": None}


class Registered(Origin):
    """Built by its id, without its time limit: `max_steps` takes that over."""

    def __init__(self, name: str, options: Values) -> None:
        if not name:
            raise QscopeError(f"give a Gymnasium id after '{PREFIX}', as in {PREFIX}Taxi-v4")
        try:
            with warnings.catch_warnings():
                # Box2D's import crashes if its warning has been made an error.
                warnings.simplefilter("ignore")
                env = gymnasium.make(name, **_without_drawing(options), disable_env_checker=True)
        except gymnasium.error.Error as error:
            raise QscopeError(f"{PREFIX}{name}: {_with_our_hint(error)}") from error
        except Exception as error:
            raise QscopeError(f"{PREFIX}{name} cannot be made: {message_of(error)}") from error
        assert env.spec is not None
        super().__init__(env, env.spec.id)
        self.options = options
        self._spec = replace(
            env.spec, kwargs=_without_drawing(env.spec.kwargs), order_enforce=False
        )

    def build(self, drawing: bool = False) -> Env:
        mode: dict[str, Any] = {"render_mode": "rgb_array"} if drawing else {}
        return gymnasium.make(self._spec, max_episode_steps=-1, disable_env_checker=True, **mode)


class Handed(Origin):
    """An object of the user's. Others like it are copies of it as it was when handed over."""

    def __init__(self, env: Env) -> None:
        core = env.unwrapped
        super().__init__(env, core.spec.id if core.spec else type(core).__name__)
        self._pristine: Env | None = None
        self._edits: Values = {}
        with suppress(Exception):  # it may hold anything: a lock, a socket, a window
            pristine = copy.deepcopy(env)
            self._edits = _lost_in_copying(core, pristine.unwrapped)
            self._pristine = pristine
        self.rebuildable = self._pristine is not None
        if core.render_mode != "human":
            self.handed = env
        elif not self.rebuildable:
            raise QscopeError(f"{self.title} draws its own window; make it without a render_mode")
        if self.rebuildable and self.plain and core.spec:
            self.options = self._options_that_rebuild(core.spec.kwargs)
            if self.options is None and self.replays:  # it was altered, and is another task
                self.threshold = None

    def build(self, drawing: bool = False) -> Env:
        if self._pristine is None:
            raise QscopeError(f"{self.title} cannot be copied, so only the run itself can play it")
        env = copy.deepcopy(self._pristine)
        vars(env.unwrapped).update(copy.deepcopy(self._edits))
        if drawing or env.render_mode:
            env.unwrapped.render_mode = "rgb_array" if drawing else None
        return env

    def _options_that_rebuild(self, arguments: Values) -> Values | None:
        """None if it has been altered since it was made, or was made of more than plain data."""
        options = _without_drawing(arguments) | {"max_episode_steps": self.limit or -1}
        try:
            options = json.loads(json.dumps(options))
            again = Registered(self.id, options).build()
        except (TypeError, ValueError):
            return None
        if self.limit:
            again = wrappers.TimeLimit(again, self.limit)
        own = self.build()
        alike = self._probe(again) == self.sample and _plain_data(again) == _plain_data(own)
        return options if alike else None


def _lost_in_copying(core: Env, duplicate: Env) -> dict[str, Any]:
    """Box2D's and MuJoCo's environments copy themselves by making a new one, without any edits."""
    if not isinstance(core, EzPickle):
        return {}
    made = vars(duplicate)
    if any(callable(value) and name not in made for name, value in vars(core).items()):
        raise TypeError("a method of it has been replaced")
    return {
        name: copy.deepcopy(value)
        for name, value in vars(core).items()
        if _is_data(value) and not name.startswith("_")
    }


def _is_data(value: object) -> bool:
    if isinstance(value, tuple | list):
        return bool(value) and all(map(_is_data, value))
    return isinstance(value, int | float | str | np.generic | np.ndarray | gymnasium.Space)


def _without_drawing(options: Values) -> dict[str, Any]:
    return {name: value for name, value in options.items() if name != "render_mode"}


def _plain_data(env: Env) -> dict[str, Any]:
    """Its table and constants just after a reset, where an edit shows even if play misses it."""
    with suppress(Exception):
        env.reset(seed=0)
    kept = int | float | np.number
    return {
        name: value
        for name, value in vars(env.unwrapped).items()
        if name == "P" or (isinstance(value, kept) and not name.startswith("_"))
    }
