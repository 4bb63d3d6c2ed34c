"""The text of a user's environment, which may be rewritten while a run goes on in it."""

from typing import Any

from simulator.common.errors import QscopeError
from simulator.common.settings import Values
from simulator.run.setup import Setup, world_for
from simulator.run.state import Event
from simulator.worlds.gym import as_gym
from simulator.worlds.gym.world import GymWorld


class EnvironmentText:
    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self.source = setup.source  # with the text as it is now
        self._first_arguments = {*setup.world.arguments}  # those that it took at the start

    def world_with(self, text: str) -> GymWorld:
        """The run's world, as it would be with this text in place of the environment's file."""
        if not self.source.text:
            raise QscopeError(f"{self._setup.world_name} does not come from a Python file")
        world = as_gym(world_for(self.source._replace(text=text), self._setup.chosen))
        assert world is not None
        return world

    def take_on(self, text: str) -> None:
        old, new = as_gym(self._setup.world), self.world_with(text)
        assert old is not None
        if misfit := old.misfit(new):
            raise QscopeError(f"this run cannot go on in the new {self.source.title}: {misfit}")
        old.take_on(new)
        self.source = self.source._replace(text=text)

    def go_back_to(self, log: list[Event]) -> None:
        """Take on the text that was in force at the end of this log."""
        texts = (each.arguments[0] for each in reversed(log) if each.kind == "rewrite")
        if (text := next(texts, self._setup.source.text)) != self.source.text:
            self.take_on(text)

    def with_new_defaults(self, values: dict[str, Any]) -> dict[str, Any]:
        """An argument that the user never chose has the default that the text now gives it."""
        if self.source is self._setup.source:
            return values
        arguments = self._setup.world.arguments
        unset = values.keys() & arguments.keys() - self._setup.chosen.keys()
        return values | {name: arguments[name].default for name in unset}

    def still_declared(self, chosen: Values) -> dict[str, Any]:
        """Without the arguments that the environment's file no longer takes."""
        gone = self._first_arguments - self._setup.world.arguments.keys()
        return {name: value for name, value in chosen.items() if name not in gone}
