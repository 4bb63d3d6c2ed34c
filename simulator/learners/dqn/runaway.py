"""Noticing that Q has gone beyond what the rewards allow, and naming the likely cause."""

import numpy as np

from agents.dqn.agent import DQN
from agents.dqn.recipe import TRAINED
from simulator.common.errors import require
from simulator.common.settings import Values
from simulator.common.words import brief

# A healthy network overshoots a little, and starts with outputs near 1 whatever the rewards are.
MARGIN, NOISE = 2, 10
LARGE_ALPHA, LARGE_TAU, LARGE_GAMMA = 0.015, 0.5, 0.999


def _furthest_q(agent: DQN) -> float:
    """Of those in the latest update's targets, the one furthest from 0."""
    if agent.record is None:
        return 0.0
    values = agent.record.targets.next_values
    return float(values[np.abs(values).argmax()])


def _largest_stored_reward(agent: DQN) -> float:
    """Stored steps pay by the present settings, which may be more than any step was seen to."""
    replay = agent.replay
    return float(np.abs(replay.terms[: len(replay)] @ replay.weights).max(initial=0))


class RunawayAlarm:
    """It goes off once in a run, so that whoever goes on can watch what happens next."""

    def __init__(self, values: Values) -> None:
        # Both only grow, since Q takes time to follow smaller rewards or a smaller γ.
        self.largest_reward = self.horizon = 0.0
        self.gone_off = False
        self.configure(values)

    def configure(self, values: Values) -> None:
        self._values, gamma = values, values["gamma"]
        self.horizon = max(self.horizon, 1 / (1 - gamma) if gamma < 1 else values["max_steps"])

    def note_reward(self, reward: float) -> None:
        self.largest_reward = max(self.largest_reward, abs(reward))

    def after_update(self, agent: DQN) -> str:
        """Why to stop, if this update's targets held an impossible Q."""
        if self.gone_off or not self._values["stop_runaway"] or self._allows(agent):
            return ""
        self.note_reward(_largest_stored_reward(agent))
        if not (warning := self.warning(agent)):
            return ""
        self.gone_off = True
        return f"{warning} You can go on, to watch what follows: it stops for this only once"

    def warning(self, agent: DQN) -> str:
        """What to say for as long as the latest targets hold an impossible Q."""
        if agent.record is None or self._allows(agent):
            return ""
        reward = max(self.largest_reward, _largest_stored_reward(agent))
        if self._allows(agent, reward):
            return ""
        return (
            f"Q ran away to {brief(_furthest_q(agent))}, but the rewards so far allow at most "
            f"±{brief(reward * self.horizon)}. {self.likely_cause(agent.record.alpha)}"
        )

    def _allows(self, agent: DQN, reward: float = 0.0) -> bool:
        most = max(self.largest_reward, reward) * self.horizon
        return abs(_furthest_q(agent)) <= MARGIN * most + NOISE / agent.recipe.reward_scale

    def likely_cause(self, alpha: float) -> str:
        values = self._values
        follows = values["target_network"]
        hardly_lags = (
            follows == "previous"
            or values["valued_by"] == TRAINED
            or (follows == "soft" and values["tau"] >= LARGE_TAU)
        )
        causes = {
            f"α = {brief(alpha)} is too large": alpha > LARGE_ALPHA,
            "no target network": follows == "none",
            "targets that follow the trained network too closely": follows != "none"
            and hardly_lags,
            "no replay": not values["replay"],
            f"γ = {values['gamma']:g} lets errors pile up": values["gamma"] >= LARGE_GAMMA,
            "no layer norm": not values["layer_norm"] and values["layers"] > 0,
        }
        named = [cause for cause, applies in causes.items() if applies]
        return f"Likely cause: {'; '.join(named) or 'α or γ is too large for this world'}."

    def state_dict(self) -> Values:
        return {
            "largest_reward": float(self.largest_reward),
            "horizon": float(self.horizon),
            "gone_off": self.gone_off,
        }

    def load_state_dict(self, state_dict: Values) -> None:
        self.largest_reward = float(state_dict["largest_reward"])
        self.horizon, self.gone_off = float(state_dict["horizon"]), bool(state_dict["gone_off"])
        require(0 <= self.largest_reward < np.inf and 1 <= self.horizon < np.inf)
