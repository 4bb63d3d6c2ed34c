"""Playing an environment at random, and noting the first problem of each kind."""

import copy
import inspect
import os
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from functools import partial
from itertools import count, islice, product
from pathlib import Path
from typing import Any, NamedTuple

import gymnasium
import numpy as np
from gymnasium.utils.env_checker import check_env

from simulator.common.settings import Values
from simulator.common.words import plural
from simulator.worlds.gym.contract.subject import Stopped, Subject, Violation, from_file, from_id
from simulator.worlds.gym.contract.values import (
    arrays_in,
    is_finite_number,
    same,
    shown,
    why_outside,
)
from simulator.worlds.gym.env_file import read_env_file
from simulator.worlds.gym.old_api import RESET, SEED, STEP, OldInterface
from simulator.worlds.gym.origin import PREFIX, Env, id_in

STEPS, REPLAYED = 2000, 500
MOST_STEPS = 30_000  # if no episode has ended by then
MOST_SECONDS = 10  # of play, for a slow one
OLD = "old-gym"


class Report(NamedTuple):
    problems: list[Violation]
    steps: int = 0
    episodes: int = 0


def check_contract(name: str, given: Values) -> Report:
    """`name` is `FILE.py`, `FILE.py:Class` or `gym:ID`. One that cannot be built is an error."""
    with _quietly():
        if name.lower().startswith(PREFIX):
            return ContractCheck(from_id(id_in(name), given)).run()
        file = read_env_file(name)
        try:
            return ContractCheck(from_file(file, given)).run()
        except OldInterface as old:
            return Report([Violation(OLD, str(old), file.path, None)])


@contextmanager
def _quietly() -> Iterator[None]:
    """A `print` in its step would bury the findings."""
    with (
        Path(os.devnull).open("w", encoding="utf-8") as nowhere,
        redirect_stdout(nowhere),
        redirect_stderr(nowhere),
        warnings.catch_warnings(action="ignore"),
    ):
        yield


class ContractCheck:
    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        self._found: dict[str, Violation] = {}
        self._steps = self._episodes = 0
        self._last: tuple[Any, Any] = None, None  # an observation, and a copy made at the time

    def run(self) -> Report:
        try:
            self._check_declarations()
            first = self._explore()
            self._check_seeds(first)
            if not self._found:
                self._ask_gymnasium()
        except Stopped as stop:
            self._note(stop.problem)
        return Report([*self._found.values()], self._steps, self._episodes)

    def _note(self, problem: Violation) -> None:
        self._found.setdefault(problem.kind, problem)

    def _check_declarations(self) -> None:
        env, at = self._subject.env, self._subject.at_definition
        for name in ("observation_space", "action_space"):
            if not isinstance(space := getattr(env, name, None), gymnasium.Space):
                what = "is missing" if space is None else f"is {shown(space)}, which is no space"
                mend = f"`self.{name} = gymnasium.spaces.Discrete(4)`"
                message = f"{name} {what}. Set it in __init__, as in {mend}."
                raise Stopped(at("__init__", "spaces", message))
        try:
            inspect.signature(env.reset).bind(seed=0, options=None)
        except TypeError:
            self._note(at("reset", "reset", f"reset must take a seed and options: {SEED}."))
            if "seed" not in inspect.signature(env.reset).parameters:
                raise Stopped(self._found["reset"]) from None

    def _explore(self) -> list[Any]:
        """Returns how the play began, to compare with a replay."""
        first: list[Any] = []
        deadline = time.monotonic() + MOST_SECONDS
        for seen in self._play(self._subject.env, counted=True):
            if len(first) < REPLAYED:
                first.append(seen)
            can_end = self._episodes or self._subject.limit
            if self._steps >= (STEPS if can_end else MOST_STEPS) or time.monotonic() > deadline:
                break
        if not can_end:
            message = (
                f"No episode ended in {plural(self._steps, 'random step')}. Return terminated=True "
                "when the task is won or lost. If it has no ending, or one that chance seldom "
                "finds, count the steps and return truncated=True at a limit."
            )
            self._note(self._subject.at_return("step", "endless", message))
        return first

    def _play(self, env: Env, counted: bool = False) -> Iterator[Any]:
        """All that it returns but the info. Every play has the same seeds and actions."""
        actions = copy.deepcopy(env.action_space)
        actions.seed(0)
        for seed in count():
            yield self._reset(env, seed)
            for length in count(1):
                seen = self._step(env, actions.sample())
                over = any(seen[2:]) or length == self._subject.limit
                self._steps += counted
                self._episodes += counted and over
                yield seen
                if over:
                    break

    def _reset(self, env: Env, seed: int) -> Any:
        subject = self._subject
        result = subject.call(subject.traced, partial(env.reset, seed=seed), doing="reset")
        if not isinstance(result, tuple | list) or len(result) != 2:
            message = f"reset returned {shown(result)}, but {RESET}."
            raise Stopped(subject.at_return("reset", "returns", message))
        self._check_info("reset", result[1])
        return self._observed(env, "reset", result[0])

    def _step(self, env: Env, action: Any) -> tuple[Any, Any, bool, bool]:
        subject, doing = self._subject, f"step({shown(action)})"
        result = subject.call(subject.traced, partial(env.step, action), doing=doing)
        if not isinstance(result, tuple | list) or len(result) != 5:
            is_many = isinstance(result, tuple | list)
            what = plural(len(result), "thing") if is_many else shown(result)
            what += ", as in the old Gym interface" * (is_many and len(result) == 4)
            message = f"{doing} returned {what}, but {STEP}."
            raise Stopped(subject.at_return("step", "returns", message))
        observation, reward, terminated, truncated, info = result
        observation = self._observed(env, "step", observation)
        if not is_finite_number(reward):
            message = f"{doing} gave the reward {shown(reward)}, which is not one finite number."
            self._note(subject.at_return("step", "reward", message))
        for name, flag in (("terminated", terminated), ("truncated", truncated)):
            if not isinstance(flag, bool | np.bool_):
                message = (
                    f"{doing} gave {name} = {shown(flag)}, which must be True or False. The order "
                    "is observation, reward, terminated, truncated, info."
                )
                raise Stopped(subject.at_return("step", "flags", message))
        self._check_info("step", info)
        return observation, reward, bool(terminated), bool(truncated)

    def _check_info(self, method: str, info: Any) -> None:
        if not isinstance(info, dict):
            message = (
                f"The last thing that {method} returns, the info, must be a dict such as {{}}, "
                f"not {shown(info)}."
            )
            self._note(self._subject.at_return(method, "info", message))

    def _observed(self, env: Env, method: str, observation: Any) -> Any:
        """Returns a copy, which the environment cannot change."""
        at = partial(self._subject.at_return, method)
        if "observation" not in self._found and (
            why := why_outside(observation, env.observation_space)
        ):
            message = f"{method} returned an observation outside observation_space: {why}."
            self._note(at("observation", message))
        earlier, as_it_was = self._last
        pairs = product(arrays_in(earlier), arrays_in(observation))
        if any(np.shares_memory(*pair) for pair in pairs) or not same(earlier, as_it_was):
            message = (
                f"{method} reuses an array, list or dict from the last observation, so changing it "
                "also changes what an agent has remembered. Return a copy, as in "
                "`self.state.copy()`, from both reset and step."
            )
            self._note(at("reused", message))
        kept = self._subject.call(copy.deepcopy, observation, doing="Copying an observation")
        self._last = observation, kept
        return kept

    def _check_seeds(self, first: list[Any]) -> None:
        subject, env = self._subject, self._subject.env

        def generator_after(seed: int) -> Any:
            self._reset(env, seed)
            generator = env.unwrapped._np_random
            return generator.bit_generator.state if generator else None

        def repeats(other: Env) -> bool:
            return all(map(same, first, islice(self._play(other), len(first))))

        one, again, two = map(generator_after, (1, 1, 2))
        if not same(one, again) or same(one, two):
            message = "reset ignores its seed. Begin it with `super().reset(seed=seed)`."
            self._note(subject.at_definition("reset", "seed", message))
        if (env.spec and env.spec.nondeterministic) or repeats(env):
            return
        differs = "The same seed and actions gave a different episode."
        if call := subject.unseeded_call():
            message = (
                f"{differs} `{call[1]}` does not follow the seed; draw from `self.np_random`, as "
                "in `self.np_random.integers(4)` or `self.np_random.random()`."
            )
            self._note(Violation("random", message, subject.path, call[0]))
        elif repeats(subject.build()):
            message = (
                f"{differs} Something is left over from the episode before: reset must put back "
                "everything that step changes."
            )
            self._note(subject.at_definition("reset", "left-over", message))
        elif "seed" not in self._found:
            message = f"{differs} Draw every random number from `self.np_random`."
            self._note(subject.at_definition("reset", "random", message))

    def _ask_gymnasium(self) -> None:
        """Gymnasium's own checker finds whatever is not looked for here."""
        subject = self._subject
        env = subject.build()
        env.action_space.seed(0)

        def objection() -> str:
            try:
                check_env(env, skip_render_check=True, skip_close_check=True)
            except (AssertionError, gymnasium.error.Error) as error:
                return " ".join(str(error).split())
            return ""

        if said := subject.call(objection, doing="Gymnasium's own checker"):
            self._note(
                Violation("gymnasium", f"Gymnasium's own checker says: {said}", subject.path, None)
            )
