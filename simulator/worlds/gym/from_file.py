"""An environment built from the text of a user's file."""

from functools import partial
from typing import Any

import gymnasium

from simulator.common.errors import QscopeError
from simulator.common.settings import Values
from simulator.worlds.gym.arguments import differs, takes
from simulator.worlds.gym.env_file import EnvFault, EnvFile, EnvNeverEnds, class_in, contents_of
from simulator.worlds.gym.old_api import refuse_old_api
from simulator.worlds.gym.origin import Env, Origin


class Guarded(gymnasium.Wrapper[Any, Any, Any, Any]):
    """No call lasts for ever, and every fault names its line."""

    def __init__(self, env: Env, file: EnvFile) -> None:
        super().__init__(env)
        self._file = file
        self.fault: EnvFault | None = None  # the latest

    def _call(self, *call: Any) -> Any:
        try:
            return self._file.call(*call)
        except EnvFault as fault:
            self.fault = fault
            raise

    def reset(self, **named: Any) -> Any:
        return self._call(partial(self.env.reset, **named))

    def step(self, action: Any) -> Any:
        return self._call(self.env.step, action)

    def render(self) -> Any:
        return self._call(self.env.render)


def maker_in(file: EnvFile) -> tuple[type, Values]:
    """Its class, and the arguments that the file registers it with."""
    try:
        kind = class_in(file)
    except EnvNeverEnds:
        raise
    except QscopeError:
        refuse_old_api(file, {})  # which would be the first cause
        raise
    spec = contents_of(file).specs.get(kind)
    return kind, spec.kwargs if spec else {}


class FromFile(Origin):
    file: EnvFile

    def __init__(self, file: EnvFile, options: Values) -> None:
        kind, fixed = maker_in(file)
        self.file, self.options = file, options
        refuse_old_api(file, {**fixed, **options})
        env = self.build()
        for name in ("observation_space", "action_space"):
            if not hasattr(env.env, name):
                raise QscopeError(
                    f"{file.short}: {kind.__name__} has no {name}; set self.{name} in __init__"
                )
        super().__init__(env.env, kind.__name__)
        if spec := contents_of(file).specs.get(kind):
            self.limit = spec.max_episode_steps or self.limit
            self.threshold = None if differs(kind, fixed, options) else spec.reward_threshold
        self.sample = self._probe(env)
        if isinstance(env.fault, EnvNeverEnds):  # each further look would wait as long again
            raise env.fault
        self.fault = str(env.fault or "")

    def build(self, drawing: bool = False) -> Guarded:
        kind, fixed = maker_in(self.file)
        named, mode = {**fixed, **(self.options or {})}, "rgb_array" if drawing else None
        if takes(kind, "render_mode"):
            named["render_mode"] = mode
        env = self.file.call(partial(kind, **named))
        env.unwrapped.render_mode = mode
        return Guarded(env, self.file)
