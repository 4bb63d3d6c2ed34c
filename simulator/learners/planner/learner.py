"""Value iteration and policy iteration as agents. A step is a backup or a sweep of them."""

import math
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.random import Generator

from agents.bellman import backup
from agents.exploration import GREEDY
from agents.planning import improved, state_values
from agents.rule import Array
from simulator.common.errors import require
from simulator.common.settings import Effect, Setting, Values
from simulator.common.words import plural
from simulator.engine.history import begin_episode, count_episode
from simulator.engine.loop import LoopResult, LoopStart
from simulator.explain.step import Explanation
from simulator.learners.base import AgentKind, Learner, remapped
from simulator.learners.planner.equation import Backup, explain_backup
from simulator.learners.planner.estimate import PlanEstimate
from simulator.learners.tuning import Tuning
from simulator.worlds.base import Outcome
from simulator.worlds.world import FiniteWorld, World

EACH_STEP = Setting(
    "each_step", "One step is a", "sweep",
    "A backup recomputes one state from its neighbours as they stand. A sweep recomputes every "
    "state at once, from the values before it.",
    choices=("sweep", "backup"),
)  # fmt: skip
EVALUATION_SWEEPS = Setting(
    "evaluation_sweeps", "Evaluation sweeps", 20,
    "The policy is improved once its values settle, or after this many sweeps.",
    low=1, high=10_000, slider=(1, 1000), scale="log",
    meaning=lambda sweeps: f"at most {sweeps:,} before each improvement",
)  # fmt: skip
# A value has stopped moving when it changes by less than this share of itself.
EVALUATED, CONVERGED = 1e-3, 1e-10
STATE_FIELDS = ("cursor", "movement", "sweeps", "improvement_due", "converged", "settled")


class Planner(Learner):
    blown_up = "the values are no longer finite; lower γ"
    world: FiniteWorld

    def __init__(self, has_policy: bool, world: World, values: Values, rng: Generator) -> None:
        super().__init__(world, rng)
        self.q, self.v = self.world.masked(0.0), np.zeros(self.world.model.size)
        self.backups = np.zeros(len(self.v), np.int64)
        self.allowed = self.world.allowed if has_policy else None
        self.cursor = 0  # how far the sweep under way has got
        self.movement = 0.0  # its largest relative change
        self.sweeps = 0  # under the current policy
        self.improvement_due = self.converged = False
        self.configure(values, Effect.RESTART)

    def configure(self, values: Values, effect: Effect) -> None:
        self._gamma, self._by_sweeps = values["gamma"], values["each_step"] == "sweep"
        self._most_sweeps = values.get("evaluation_sweeps", 0)
        self.settled = self.converged = False
        self.movement = math.inf if self.cursor else 0.0

    def arrays(self) -> dict[str, Array]:
        policy = {} if self.allowed is None else {"policy": self.allowed}
        return {"q": self.q, "v": self.v, "backups": self.backups, **policy}

    def state_dict(self) -> Values:
        return {name: getattr(self, name) for name in STATE_FIELDS}

    def load_state_dict(self, state_dict: Values) -> None:
        for name in STATE_FIELDS:
            setattr(self, name, type(getattr(self, name))(state_dict[name]))

    def check(self) -> None:
        require(0 <= self.cursor < len(self.world.states))
        require(np.array_equal(np.isfinite(self.q), self.world.allowed))
        require(
            self.allowed.any(axis=1).all() if self.allowed is not None else not self.improvement_due
        )

    def remap(self, old_rows: Array, new_rows: Array, size: int) -> None:
        moved = partial(remapped, old_rows=old_rows, new_rows=new_rows, size=size)
        self.q, self.v, self.backups = moved(self.q), moved(self.v), moved(self.backups)
        self.allowed = None if self.allowed is None else moved(self.allowed, fill=True)
        self.cursor = 0

    def train(self, start: LoopStart) -> LoopResult:
        config, history, progress, _ = start
        while True:
            if self.settled:
                first = int(self.world.model.starts[0])
                self._remember("Nothing is left to change", first, self.v, self.allowed)
                progress = progress._replace(steps=config.last_step)  # no step would do anything
            else:
                progress = progress._replace(steps=progress.steps + 1, length=progress.length + 1)
            if not self.settled and self._take_step():
                value = self.world.model.start_value(self.v)
                swept = progress._replace(total=value, discounted=value, score=value)
                progress = begin_episode(count_episode(history, swept, -1))
            if progress.steps >= config.last_step or progress.episodes >= config.last_episode:
                last = self._last
                outcome = Outcome(last.state, 0.0, False, 0, 0.0)
                diverged = not math.isfinite(last.new)
                return LoopResult(progress, last.action, GREEDY, outcome, diverged)

    def _take_step(self) -> bool:
        """Whether it ended a sweep."""
        states = self.world.states
        if self.improvement_due:
            self._improve()
            return False
        rows = states[self.cursor :] if self._by_sweeps else states[self.cursor : self.cursor + 1]
        before = self.v.copy()
        self.q[rows] = backup(self.world.model, before, self._gamma, rows)
        after = state_values(self.q[rows], None if self.allowed is None else self.allowed[rows])
        change = np.abs(after - before[rows])
        self.movement = max(self.movement, float((change / (np.abs(after) + 1e-200)).max()))
        self.v[rows] = after
        self.backups[rows] += 1
        lead = "This sweep's largest change" if self._by_sweeps else "A backup"
        if self.allowed is not None:
            lead = f"Valuing the present policy, good or bad. {lead}"
        self._remember(lead, int(rows[change.argmax()]), before, self.allowed)
        self.cursor = (self.cursor + len(rows)) % len(states)
        if self.cursor:
            return False
        self.sweeps += 1
        self.converged, evaluated = self.movement < CONVERGED, self.movement < EVALUATED
        self.movement = 0.0
        if self.allowed is None:
            self.settled = self.converged
        else:
            self.improvement_due = evaluated or self.sweeps >= self._most_sweeps
        return True

    def _improve(self) -> None:
        assert self.allowed is not None
        self.q = backup(self.world.model, self.v, self._gamma)
        better, states = improved(self.allowed, self.q), self.world.states
        changed = states[(better != self.allowed)[states].any(axis=1)]
        self.allowed, self.improvement_due, self.sweeps = better, False, 0
        self.settled = self.converged and not len(changed)
        lead = f"Improvement changed the policy in {plural(len(changed), 'state')}"
        state = changed[0] if len(changed) else self.world.model.starts[0]
        self._remember(lead, int(state), self.v, None, improvement=True)

    def _remember(
        self, lead: str, state: int, used: Array, allowed: Array | None, improvement: bool = False
    ) -> None:
        row, mask = self.q[state], None if allowed is None else allowed[state]
        action = int((row if mask is None else np.where(mask, row, -np.inf)).argmax())
        old, new = float(used[state]), float(self.v[state])
        self._last = Backup(
            lead, state, action, row, mask, used, old, new, improvement, self._by_sweeps
        )

    def step(self, start: LoopStart) -> tuple[LoopResult, Explanation]:
        result = self.train(start)
        explanation = explain_backup(self.world, self._last, self._gamma)
        if self.settled:
            story = explanation.story + " It has finished."
            explanation = replace(explanation, story=story)
        return result, explanation

    def policy(self, frozen: bool = True) -> PlanEstimate:
        counts = np.repeat(self.backups[:, None], self.q.shape[1], axis=1) * self.world.allowed
        return PlanEstimate(self.q.copy(), counts, v=self.v.copy(), allowed=self.allowed)


def _objection(world: World) -> str:
    reasons = "it needs a finite world with a known model", world.limits.why_no_model
    return "" if world.finite else "; ".join(filter(None, reasons))


def _planning_agent(name: str, about: str, has_policy: bool) -> AgentKind:
    return AgentKind(
        name,
        name.replace("-", " ").capitalize(),
        about,
        (EACH_STEP, EVALUATION_SWEEPS) if has_policy else (EACH_STEP,),
        partial(Planner, has_policy),
        objection=_objection,
        defaults=lambda world: Tuning({}, effort=100),
        family="planning",
        topic="Planning",
        acts=False,
        episode_name="sweep",
        patience=10_000,
    )


VALUE_ITERATION = _planning_agent(
    "value-iteration",
    "Plans from the world's model by repeating Bellman's equation. It never acts.",
    has_policy=False,
)
POLICY_ITERATION = _planning_agent(
    "policy-iteration",
    "Plans from the model: values a policy, makes it greedy, and repeats.",
    has_policy=True,
)
