"""An agent written as plain functions over arrays, whose loop numba can compile."""

from abc import abstractmethod
from collections.abc import Callable
from functools import partial
from typing import Any

from agents.rule import Array
from simulator.common import optional
from simulator.engine import fast_loops
from simulator.engine.loop import AgentFunctions, Loop, LoopResult, LoopStart, make_loop
from simulator.learners.base import Compiled, Learner


class CompiledLearner(Learner):
    """The same functions take a single step and, compiled, run at full speed.

    One loop is compiled for each `_functions`, so their arguments must always be of the same types.
    """

    _functions: AgentFunctions
    _encoder: Any  # what `_functions.encode` is handed

    @property
    @abstractmethod
    def _agent(self) -> Any:
        """What its functions are handed: a named tuple of arrays and numbers."""

    @property
    @abstractmethod
    def _values_and_visits(self) -> tuple[Array, Array]:
        """Live, [row, action], for many runs to read. The greedy action has the largest value."""

    def train(self, start: LoopStart) -> LoopResult:
        loop = self._compiled_loop()
        return loop(*self._arguments(start)) if loop else self._train_plainly(start)

    def compile_job(self, start: LoopStart) -> Callable[[], Any] | None:
        if self._compiled_loop() or not self.world.dynamics.compilable:
            return None
        arguments = self._arguments(start)
        return partial(fast_loops.fast_loop, self.world.dynamics, self._functions, arguments)

    def compiled(self) -> Compiled | None:
        loop, watched = self._compiled_loop(), self._values_and_visits
        return Compiled(loop, self._encoder, self._agent, *watched) if loop else None

    @property
    def slow_because(self) -> str:
        why = optional.missing("numba") if self.world.dynamics.compilable else ""
        return f"On this computer {why}." if why else ""

    def _arguments(self, start: LoopStart) -> Any:
        return self.world.physics, self._encoder, self._agent, *start, self.rng

    def _compiled_loop(self) -> Loop | None:
        return fast_loops.compiled.get((self.world.dynamics, self._functions))

    def _train_plainly(self, start: LoopStart) -> LoopResult:
        return self._run_with(start)

    def _run_with(self, start: LoopStart, **stand_ins: Any) -> LoopResult:
        """In plain Python. `step` can watch an update by standing in for `rule` or `learn`."""
        loop = make_loop(self.world.dynamics, self._functions._replace(**stand_ins))
        return loop(*self._arguments(start))
