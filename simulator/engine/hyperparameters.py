"""A run's settings as they stand, with ε and α on their schedules."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from agents.schedule import Schedule, value_at
from simulator.common.settings import Values
from simulator.engine.loop import AGENT_CHOOSES, NEVER, LoopConfig
from simulator.engine.schedules import SCHEDULED, schedule_of, scheduled


@dataclass(frozen=True)
class Hyperparameters:
    values: Values  # ε and α as they were when their schedules began
    begins: Mapping[str, int]  # the steps at which those began

    @classmethod
    def starting_at(cls, values: Values) -> "Hyperparameters":
        return cls(values, dict.fromkeys(scheduled(values), 0))

    @cached_property
    def config(self) -> LoopConfig:
        values, begins = self.values, self.begins
        epsilon, alpha = (
            schedule_of(values, name, begins[name]) if name in begins else Schedule(0, 0)
            for name in SCHEDULED
        )
        return LoopConfig(
            epsilon, alpha, values["gamma"], values["max_steps"], NEVER, NEVER, AGENT_CHOOSES
        )

    def at(self, step: int) -> dict[str, Any]:
        falling = {name: value_at(getattr(self.config, name), step) for name in self.begins}
        return {**self.values, **falling}

    def turned(self, changed: Values, step: int) -> "Hyperparameters":
        """A schedule that is touched starts afresh from where its value stands."""
        now = self.at(step)
        touched = [name for name in self.begins if any(each.startswith(name) for each in changed)]
        values = {**self.values, **{name: now[name] for name in touched}, **changed}
        return Hyperparameters(values, {**self.begins, **dict.fromkeys(touched, step)})
