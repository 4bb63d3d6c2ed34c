"""Stable-Baselines3's DQN with the settings of a Qscope run, and the timing of either side."""

import math
import time
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import cycle
from statistics import median
from typing import Any, NamedTuple

import gymnasium
import numpy as np
from joblib import Parallel, delayed

from agents.schedule import value_at
from benchmarks.report import cpu_seconds, has_peer, number, spread
from simulator import Run

PEER = "stable_baselines3"
UPDATES_AT_ONCE = 2
OURS, SAME_SETTINGS = "Qscope, defaults", "Stable-Baselines3 DQN, Qscope's settings"
QValues = Callable[
    [np.ndarray], np.ndarray
]  # a row for each of the stock environment's observations


class Attempt(NamedTuple):
    solved: bool
    seconds: float
    frames: int


class Peer(NamedTuple):
    """What the peer is given."""

    arguments: dict[str, Any]  # of its `DQN` or `PPO`
    environments: int = 1
    hold: int = 1
    features: Callable[[np.ndarray], np.ndarray] = np.asarray
    reward_scale: float = 1.0
    epsilon: Callable[[float], float] | None = None  # in place of its own schedule


def network_like(values: Mapping[str, Any]) -> dict[str, Any]:
    """The peer's `policy_kwargs`."""
    import torch

    activations = [torch.nn.ReLU()] * values["layers"]
    if values.get("layer_norm"):
        # Only the last hidden layer has it. The peer asks for each layer's activation in turn.
        norm = torch.nn.LayerNorm(values["width"], elementwise_affine=False)
        activations[-1] = torch.nn.Sequential(norm, torch.nn.ReLU())
    return {
        "net_arch": [values["width"]] * values["layers"],
        "activation_fn": cycle(activations).__next__,
        "optimizer_kwargs": {"fused": True},
    }


def peer_like(run: Run, most_frames: int) -> Peer:
    """Every setting of a new run that the peer can take. It has no Double DQN."""
    values, hold = run.settings, run.world.hold
    epsilon, alpha = (
        lambda left, schedule=schedule: value_at(schedule, round((1 - left) * most_frames / hold))
        for schedule in run.run_state().hyperparameters.config.schedules
    )
    # It is quicker acting in many environments at once, with a few updates after each such step.
    environments = UPDATES_AT_ONCE * values["update_every"]
    tau, copy_every = 1.0, values["update_every"] * values["target_every"]
    if values["target_network"] == "soft":
        tau, copy_every = 1 - (1 - values["tau"]) ** UPDATES_AT_ONCE, environments
    arguments = {
        "learning_rate": alpha, "gamma": values["gamma"], "n_steps": values["n_step"],
        "batch_size": values["batch"], "buffer_size": values["buffer"],
        "learning_starts": values["warm_up"], "train_freq": 1,
        "gradient_steps": UPDATES_AT_ONCE * values["batches"],
        "tau": tau, "target_update_interval": copy_every,
        "max_grad_norm": math.inf, "policy_kwargs": network_like(values),
    }  # fmt: skip
    return Peer(arguments, environments, hold, run.world.features, values["reward_scale"], epsilon)


class AsPeerSees(gymnasium.Wrapper):
    """Held actions, scaled observations and scaled rewards."""

    def __init__(self, name: str, peer: Peer) -> None:
        super().__init__(gymnasium.make(name, disable_env_checker=True))
        self.observation_space = gymnasium.spaces.Box(-np.inf, np.inf, self.observation_space.shape)
        self.peer = peer

    def reset(self, **named: Any) -> Any:
        observation, info = self.env.reset(**named)
        return self.peer.features(observation), info

    def step(self, action: int) -> Any:
        peer, total = self.peer, 0.0
        for _ in range(peer.hold):
            observation, reward, terminated, truncated, info = self.env.step(int(action))
            total += reward
            if terminated or truncated:
                break
        return peer.features(observation), peer.reward_scale * total, terminated, truncated, info


class Task(NamedTuple):
    """Everyone takes the same test after the same amount of play, and it is never timed."""

    name: str  # Gymnasium's id
    passes: Callable[[QValues, int], bool]  # also given the frames that an action is held for
    check_frames: int
    most_frames: int


def our_attempt(task: Task, run: Run) -> Attempt:
    seconds, solved, hold = 0.0, False, run.world.hold
    while not solved and run.steps * hold < task.most_frames:
        seconds += cpu_seconds(run.train, task.check_frames // hold)
        solved = task.passes(run.learner.policy().network.outputs, hold)
    return Attempt(solved, seconds, run.steps * hold)


def environments_for(task: Task, peer: Peer) -> Any:
    from stable_baselines3.common.vec_env import DummyVecEnv

    return DummyVecEnv([partial(AsPeerSees, task.name, peer)] * peer.environments)


def peer_attempt(task: Task, peer: Peer, seed: int) -> Attempt:
    from stable_baselines3 import DQN

    model = DQN(
        "MlpPolicy", environments_for(task, peer), seed=seed, device="cpu", **peer.arguments
    )
    model.exploration_schedule = peer.epsilon or model.exploration_schedule
    return timed_attempt(task, peer, model, model.q_net.q_net)


def timed_attempt(task: Task, peer: Peer, model: Any, network: Callable[[Any], Any]) -> Attempt:
    """`network` gives the model's number for each action, of which the largest is taken."""
    import torch

    torch.set_num_threads(1)

    @torch.no_grad()
    def q_values(observations: np.ndarray) -> np.ndarray:
        return network(torch.from_numpy(peer.features(observations))).numpy()

    def goes_on(*_: Any) -> bool:
        nonlocal solved, began, due
        if model.num_timesteps * peer.hold >= due:
            paused, due = time.process_time(), due + task.check_frames
            solved = task.passes(q_values, peer.hold)
            began += time.process_time() - paused
        return not solved

    solved, due, began = False, task.check_frames, time.process_time()
    model.learn(task.most_frames // peer.hold, goes_on)
    return Attempt(solved, time.process_time() - began, model.num_timesteps * peer.hold)


def race(task: Task, world: str, seeds: range, *others: Peer) -> list[Sequence[Attempt]]:
    """Our attempts, those of the peer with our settings, and those of any other peers."""
    with_peer = has_peer(PEER)

    def in_turn(seed: int) -> list[Attempt]:  # so that other load on the machine slows all alike
        run = Run(world, "dqn", seed)
        peers = (peer_like(run, task.most_frames), *others) if with_peer else ()
        return [our_attempt(task, run), *(peer_attempt(task, peer, seed) for peer in peers)]

    sides = list(zip(*Parallel(2)(map(delayed(in_turn), seeds)), strict=True))
    return sides + [()] * (2 + len(others) - len(sides))


HEAD = "learner", "solved", "CPU seconds", "frames, thousands", "µs a frame"


def _times(attempts: Sequence[Attempt]) -> list[float]:
    return [each.seconds if each.solved else math.inf for each in attempts]


def _row(name: str, attempts: Sequence[Attempt]) -> tuple[str, ...]:
    solved = f"{sum(each.solved for each in attempts)} of {len(attempts)}"
    frames = [each.frames for each in attempts]
    cost = sum(each.seconds for each in attempts) / sum(frames)
    return name, solved, spread(_times(attempts)), spread(frames, 1e-3), number(1e6 * cost)


def rows(sides: Mapping[str, Sequence[Attempt]]) -> list[tuple[str, ...]]:
    return [_row(name, attempts) for name, attempts in sides.items() if attempts]


def speed_over(theirs: Sequence[Attempt], ours: Sequence[Attempt]) -> float:
    """Of the medians. Where the peer gave up, the time that it had spent counts as its time."""
    return median(each.seconds for each in theirs) / median(_times(ours)) if theirs else math.nan
