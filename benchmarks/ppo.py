"""PPO on the lander, beside Stable-Baselines3's PPO with the same settings."""

import math
from statistics import fmean

from joblib import Parallel, delayed

from agents.schedule import value_at
from benchmarks.lander import landing
from benchmarks.peer import (
    HEAD,
    OURS,
    PEER,
    Attempt,
    Peer,
    Task,
    environments_for,
    network_like,
    our_attempt,
    rows,
    speed_over,
    timed_attempt,
)
from benchmarks.report import Options, at_least, has_peer, seeds_for, table
from simulator import Run

MOST_FRAMES = 160_000
# Acting in several environments is quicker for the peer, but cuts each rollout into shorter pieces.
AT_ONCE = 8
SAME_SETTINGS = "Stable-Baselines3 PPO, Qscope's settings"


def peer_like(run: Run, task: Task, environments: int) -> Peer:
    """It normalises advantages in each minibatch, where Qscope does in each batch."""
    values, hold = run.settings, run.world.hold
    (alpha,) = run.run_state().hyperparameters.config.schedules
    arguments = {
        "learning_rate": lambda left: value_at(alpha, round((1 - left) * task.most_frames / hold)),
        "gamma": values["gamma"], "gae_lambda": values["gae_lambda"], "clip_range": values["clip"],
        "n_steps": values["rollout"] // environments, "n_epochs": values["epochs"],
        "batch_size": values["minibatch"], "normalize_advantage": values["normalise"],
        "ent_coef": values["entropy"], "vf_coef": 1.0, "max_grad_norm": math.inf,
        "policy_kwargs": network_like(values),
    }  # fmt: skip
    return Peer(arguments, environments, hold, run.world.features, values["reward_scale"])


def peer_attempt(task: Task, peer: Peer, seed: int) -> Attempt:
    from stable_baselines3 import PPO

    model = PPO(
        "MlpPolicy", environments_for(task, peer), seed=seed, device="cpu", **peer.arguments
    )
    policy = model.policy
    return timed_attempt(
        task, peer, model, lambda seen: policy.action_net(policy.mlp_extractor.forward_actor(seen))
    )


def ppo(options: Options) -> None:
    task, counts = landing(MOST_FRAMES), (1, AT_ONCE) * has_peer(PEER)

    def in_turn(seed: int) -> list[Attempt]:  # so that other load on the machine slows all alike
        run = Run("lander", "ppo", seed)
        peers = [peer_like(run, task, count) for count in counts]
        return [our_attempt(task, run), *(peer_attempt(task, peer, seed) for peer in peers)]

    ours, *theirs = zip(*Parallel(2)(map(delayed(in_turn), seeds_for(options, 8))), strict=True)
    same, several = theirs or ((), ())
    sides = {OURS: ours, SAME_SETTINGS: same, f"The same, in {AT_ONCE} environments": several}
    table("Lander: PPO learning until solved", HEAD, rows(sides))
    if several:
        print(f"\nIn {AT_ONCE} environments it takes {speed_over(several, ours):.2g}× as long.")
    at_least(
        "lander by ppo, speed over the peer with our settings", speed_over(same, ours), "×", 2, 3
    )
    at_least("lander by ppo, seeds solved", 100 * fmean(each.solved for each in ours), "%", 90)
