"""One-step actor-critic at its smallest: a learner with no Q and no ε.

δ = r + γ V(s′) − V(s);   V moves by α δ;   the action taken becomes likelier if δ > 0.
"""

import numpy as np

from agents.exploration import SAMPLED, best_actions
from simulator.common.settings import Effect, Setting
from simulator.explain.equation import Equation, Term, error_line, target_line
from simulator.explain.step import Explanation
from simulator.learners.base import ActingLearner, AgentKind, remapped
from simulator.learners.policy import Policy

ALPHA = Setting("alpha", "Learning rate", 0.1, "How far each TD error moves it.", symbol="α")


def features(world, states):
    """A row for each state. On a finite world it is one-hot, so the weights are a table."""
    return world.features(np.asarray(states, np.float32).reshape(len(states), -1))


class LikeliestAction(Policy):
    def __init__(self, world, actor):
        self.world, self.actor = world, actor

    def choices(self, states):
        return best_actions(features(self.world, states) @ self.actor)

    def arrays(self):
        return {"actor": self.actor}


class ActorCritic(ActingLearner):
    def __init__(self, world, values, rng):
        super().__init__(world, rng)
        inputs = features(world, np.zeros((1, world.state_size))).shape[1]
        self.actor, self.critic = np.zeros((inputs, len(world.actions))), np.zeros(inputs)
        self.configure(values, Effect.RESTART)

    def configure(self, values, effect):
        self.alpha, self.gamma, self.clone = values["alpha"], values["gamma"], self.world.clone()

    def probabilities(self, x):
        preferences = x @ self.actor
        odds = np.exp(preferences - preferences.max())
        return odds / odds.sum()

    def choose(self, state, rates):
        chances = self.probabilities(features(self.world, [state])[0])
        return int(self.rng.choice(len(chances), p=chances)), SAMPLED

    def learn(self, step, rates):
        x, next_x = features(self.world, [step.state, step.next_state])
        old, next_value = x @ self.critic, 0.0 if step.terminated else next_x @ self.critic
        target = step.reward + self.gamma * next_value
        self.last = step, old, next_value, target
        change = self.alpha * (target - old) * x / max(x @ x, 1)
        if not np.isfinite(change).all():
            return False
        taken = np.arange(len(self.world.actions)) == step.action
        self.actor += np.outer(change, taken - self.probabilities(x))
        self.critic += change
        return True

    def explain(self):
        step, old, next_value, target = self.last
        ahead = None if step.terminated else Term("V(s′)", next_value, "next")
        lines = (
            target_line(target, [step.reward], self.gamma, ahead),
            error_line(target, old, "V(s)"),
        )
        return Explanation(None, Equation(lines, change=target - old))

    def policy(self, frozen=True):
        return LikeliestAction(self.clone, self.actor.copy())

    def arrays(self):
        return {"actor": self.actor, "critic": self.critic}

    def remap(self, old_rows, new_rows, size):
        self.actor = remapped(self.actor, old_rows, new_rows, size)
        self.critic = remapped(self.critic, old_rows, new_rows, size)


SMALL_CRITIC = AgentKind(
    "small-critic", "Small critic", "Learns how likely each move should be.", [ALPHA], ActorCritic
)
