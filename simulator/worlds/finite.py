"""Settings that finite worlds share."""

from simulator.common.settings import Effect, Setting

LARGEST_REWARD = 1_000_000
EXIT = "exit"  # the one action of a terminal state, where rewards are paid on leaving

STEP_REWARD = Setting(
    "step_reward", "Reward per step", 0.0,
    "Paid on every ordinary step. Below zero it hurries the agent; above zero it pays to dawdle.",
    low=-LARGEST_REWARD, high=LARGEST_REWARD, slider=(-1, 1), effect=Effect.ANSWER,
)  # fmt: skip
REWARD_ON = Setting(
    "reward_on", "Reward paid on", "leaving",
    "The lectures pay R(s) on leaving s, so a terminal state has one last move, exit, that "
    "pays it. Gymnasium and Sutton & Barto pay on arrival.",
    choices=("leaving", "arrival"), effect=Effect.PHYSICS, fold="Episodes",
)  # fmt: skip
RANDOM_STARTS = Setting(
    "random_starts", "Random starts", False,
    "Training episodes begin anywhere, so far-off states get tried too. The best policy is the "
    "same, and is still judged from the true start.",
    effect=Effect.ANSWER, fold="Episodes",
)  # fmt: skip
