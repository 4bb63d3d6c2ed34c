"""A table that learns by a rule of the user's, which can be changed as it goes."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial

from numpy.random import Generator

from agents.rule import Rule
from simulator.common import optional
from simulator.common.settings import Values
from simulator.engine.compiler import compile_for
from simulator.engine.loop import Loop, LoopStart, make_loop
from simulator.learners.base import AgentKind
from simulator.learners.own_rule.file import RuleFile
from simulator.learners.own_rule.guard import guarded, latest_fault
from simulator.learners.own_rule.loading import OwnRule, load_rule
from simulator.learners.own_rule.recorder import UNRECOGNISED, OwnRuleRecorder
from simulator.learners.table.learner import TableLearner, table_agent
from simulator.learners.table.methods import EXPECTED_SARSA, Q_LEARNING, SARSA, Method
from simulator.worlds.world import World


@dataclass(frozen=True)
class _Version:
    """One text of a rule, and what every run that uses it shares."""

    rule: OwnRule
    method: Method
    like: Rule | None  # the built-in rule that values the next state as this does
    # The compiled loop for each kind of table, or why there is none.
    loops: dict[object, Loop | str] = field(default_factory=dict)


@lru_cache(maxsize=64)
def _version(rule: OwnRule) -> _Version:
    known = (Q_LEARNING, SARSA, EXPECTED_SARSA)
    like = next((each for each in known if rule.looks_ahead_like(each.rule)), None)
    reads = rule.reads_next_action
    method = like or UNRECOGNISED._replace(off_policy=not reads)
    method = method._replace(rule=guarded(rule), needs_next_action=reads, reads_epsilon=True)
    return _Version(rule, method, like.rule if like else None)


class OwnLearner(TableLearner):
    def __init__(self, file: RuleFile, world: World, values: Values, rng: Generator) -> None:
        self._version = _version(load_rule(file))
        super().__init__(self._version.method, world, values, rng)

    def revise(self, text: str) -> None:
        file = RuleFile(self._version.rule.file, text)
        self._version, self.revised = _version(load_rule(file)), own_agent(file)
        self._method = method = self._version.method
        self._functions = self._functions._replace(rule=method.rule)
        if method.needs_next_action != self.table.needs_next_action:
            self.abandon_episode()
        self.table = self.table._replace(
            needs_next_action=method.needs_next_action, off_policy=method.off_policy
        )

    def state_dict(self) -> Values:
        return {"rule": self._version.rule.file.text}

    def load_state_dict(self, state_dict: Values) -> None:
        self.revise(str(state_dict["rule"]))

    @property
    def _kind_of_table(self) -> object:
        return self.world.dynamics, self._functions._replace(rule=None), self.table.q.shape[1]

    @property
    def slow_because(self) -> str:
        why = self._version.loops.get(self._kind_of_table)
        if not isinstance(why, str):
            return super().slow_because
        return f"{self._version.rule.file.short} runs in plain Python, more slowly: {why}."

    def _compiled_loop(self) -> Loop | None:
        loop = self._version.loops.get(self._kind_of_table)
        return loop if callable(loop) else None

    def _recorder(self) -> OwnRuleRecorder:
        return OwnRuleRecorder(self._method, self.table, self._version.like)

    @property
    def blown_up(self) -> str:  # type: ignore[override]
        fault = latest_fault(self._version.rule, self.table.q)
        return f"{fault.rstrip('.')}. That update was left out"

    def compile_job(self, start: LoopStart) -> Callable[[], None] | None:
        version, key, dynamics = self._version, self._kind_of_table, self.world.dynamics
        if key in version.loops or not dynamics.compilable or optional.missing("numba"):
            return None
        functions, shape, arguments = self._functions, self.table.q.shape, self._arguments(start)

        def compile_loop() -> None:
            if optional.load("numba"):
                return
            from simulator.learners.own_rule import fast  # only now, since it loads numba

            if key in version.loops or version is not self._version:  # compiled or edited meanwhile
                return
            try:
                rule = fast.compile_rule(version.rule, shape)
                loop = make_loop(dynamics, functions._replace(rule=rule))
                version.loops[key] = compile_for(loop, arguments, cache=False)
            except fast.StaysPlain as why:
                version.loops[key] = str(why)

        return compile_loop


def own_agent(file: RuleFile) -> AgentKind:
    about = f"Your own rule, from {file}. The window loads it again whenever you save it."
    kind = table_agent(file, file.short, about, _version(load_rule(file)).method)
    return replace(kind, build=partial(OwnLearner, file))
