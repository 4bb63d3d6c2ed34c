"""A run's settings as they stand, with any that fall on their schedules."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from agents.schedule import values_at
from simulator.common.settings import Values
from simulator.engine.loop import LoopConfig
from simulator.engine.schedules import schedule_of, scheduled


@dataclass(frozen=True)
class Hyperparameters:
    values: Values  # a scheduled one as it was when its schedule began
    begins: Mapping[str, int]  # the steps at which those began
    round_alpha: bool

    @classmethod
    def starting_at(cls, values: Values, round_alpha: bool) -> "Hyperparameters":
        return cls(values, dict.fromkeys(scheduled(values), 0), round_alpha)

    @cached_property
    def config(self) -> LoopConfig:
        values = self.values
        schedules = (
            schedule_of(values, name, self.begins[name], name == "alpha" and self.round_alpha)
            for name in scheduled(values)
        )
        return LoopConfig(values["gamma"], values["max_steps"], tuple(schedules))

    def at(self, step: int) -> dict[str, Any]:
        rates = values_at(self.config.schedules, step)
        return {**self.values, **dict(zip(scheduled(self.values), rates, strict=True))}

    def with_changes(self, changed: Values, step: int) -> "Hyperparameters":
        """With these changes. A changed schedule restarts from its present value."""
        now = self.at(step)
        touched = [name for name in self.begins if any(each.startswith(name) for each in changed)]
        values = {**self.values, **{name: now[name] for name in touched}, **changed}
        return replace(self, values=values, begins={**self.begins, **dict.fromkeys(touched, step)})
