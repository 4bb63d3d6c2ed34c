"""A world as a Gymnasium environment, for other people's agents."""

import os
from typing import TYPE_CHECKING, Any

import gymnasium
from gymnasium.wrappers import TimeLimit

from agents.exploration import BY_USER
from simulator.common.errors import unknown
from simulator.common.settings import parse_all
from simulator.engine.history import REWARDS_KEPT
from simulator.explain.step import Move
from simulator.session.pace import natural_rate
from simulator.worlds import WORLDS
from simulator.worlds.base import CUT_OFF, Array
from simulator.worlds.world import World

if TYPE_CHECKING:
    from simulator.ui.offscreen.pictures import Pictures

RENDER_MODES = ("rgb_array",)


class WorldEnv(gymnasium.Env[Any, Any]):
    """It holds the episode under way; the world holds only the rules."""

    metadata = {"render_modes": [*RENDER_MODES]}
    max_steps: int | None  # if one was chosen; the stock limit is a wrapper, as is usual

    def __init__(self, kind: str | World, render_mode: str | None = None, **chosen: Any) -> None:
        """Of a kind of world with these settings, or of a world that is already built."""
        if render_mode not in (None, *RENDER_MODES):
            raise unknown("render mode", render_mode, RENDER_MODES)
        self.world = world = WORLDS[kind](**chosen) if isinstance(kind, str) else kind
        self.observation_space, self.action_space = world.observation_space, world.actions.space
        self.metadata = {"render_modes": [*RENDER_MODES], "render_fps": natural_rate(world)}
        self.render_mode = render_mode
        settings = {name: value for name, value in chosen.items() if name != "layout"}
        self._chosen = parse_all(world.settings, settings)
        self.max_steps = self._chosen.get("max_steps")
        self._pictures: Pictures | None = None
        allowed = world.finite.allowed if world.finite else None
        self._masks = None if allowed is None or allowed.all() else allowed.astype("int8")

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        if seed is not None and self.world.seeded:
            self.world, self._pictures = self.world.clone(), None
            self.world.use_seed(seed)
        self.state = self.world.dynamics.restart(self.world.physics, self.np_random)
        self._move: Move | None = None
        self._rewards: list[float] = []  # the first of them, as a run keeps
        self._steps, self._total, self._score = 0, 0.0, 0.0
        return self.world.observe(self.state), self._info()

    def _info(self) -> dict[str, Any]:
        """Where states have different actions, `action_mask` says which, as Taxi's does."""
        return {} if self._masks is None else {"action_mask": self._masks[self.state].copy()}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        world = self.world
        number = world.actions.number(action if world.actions.range else int(action))
        if self._masks is not None and not self._masks[self.state, number]:
            # An agent may ignore the mask. Standing still would be a new choice, perhaps the best.
            number = int(self._masks[self.state].argmax())
        outcome = world.dynamics.advance(world.physics, self.state, number, self.np_random)
        reward, terminated = float(outcome.reward), bool(outcome.terminated)
        self._steps += 1
        self._total += reward
        self._score += outcome.score
        if self._steps <= REWARDS_KEPT:
            self._rewards.append(reward)
        out_of_time = self.max_steps is not None and self._steps >= self.max_steps
        truncated = out_of_time or bool(outcome.detail == CUT_OFF)
        self._move = Move(self.state, None, number, BY_USER, outcome, terminated or truncated)
        self.state = outcome.state
        return world.observe(self.state), reward, terminated, truncated, self._info()

    def render(self) -> Array | None:
        if self.render_mode is None:
            return None
        if self._pictures is None:
            # Libraries ask for `rgb_array` just in case, so pygame waits for the first picture.
            os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
            from simulator.ui.offscreen.pictures import Pictures

            self._pictures = Pictures(self.world, self._chosen)
        if self._move is None:
            return self._pictures.of_start(self.state)
        rewards = tuple(self._rewards)
        return self._pictures.of_move(self._move, self._steps, rewards, self._total, self._score)

    def close(self) -> None:
        """pygame goes on running: others may be drawing with it."""
        self._pictures = None

    def __getstate__(self) -> dict[str, Any]:
        """pygame's surfaces cannot be pickled, so a copy draws on its own."""
        return vars(self) | {"_pictures": None}


def with_chosen_limit(env: gymnasium.Env[Any, Any]) -> gymnasium.Env[Any, Any]:
    """The last step of `gymnasium.make`: a `max_steps` takes the place of the stock time limit."""
    limit = env.get_wrapper_attr("max_steps")
    if limit is None or not isinstance(env, TimeLimit) or env.spec is None:
        return env
    is_stock = env.spec.max_episode_steps == gymnasium.spec(env.spec.id).max_episode_steps
    return TimeLimit(env.env, limit) if is_stock else env
