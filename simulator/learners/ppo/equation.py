"""One step of PPO in its real numbers: what it adds to the batch, and when that is learned."""

import math

from agents.experience import Experience
from simulator.common.words import plural
from simulator.explain.chances import advantage_term
from simulator.explain.equation import Equation, Term, line
from simulator.explain.step import Explanation
from simulator.learners.clipping import Clipping
from simulator.learners.ppo.policy import NetworkPolicy
from simulator.worlds.world import World

LATER = "The next step's advantage. It is worked out backwards, once the batch is full."
ENDED = "Nothing of this episode follows in this batch, so no later TD error is added."


def explain_step(
    world: World, step: Experience, policy: NetworkPolicy, clipping: Clipping, trained: bool
) -> Explanation:
    """`policy` is as it was before the step, and `clipping` as it is after."""
    gamma, lam = clipping.recipe.gamma, clipping.recipe.gae_lambda
    value, next_value = policy.learned_v([step.state, step.next_state]).tolist()
    after = Term("V(s′)", next_value, "next", "What the critic expects from the next state on.")
    if step.terminated:
        after = Term("nothing follows", next_value := 0.0, "next")
    td_error = step.reward + gamma * next_value - value
    error, discount = Term("TD error", td_error, "error"), Term("γ", gamma, "setting")
    old = Term("V(s)", value, "old", "What the critic expected from this state on.")
    reward, remark = Term("r", step.reward, "reward"), _remark(clipping, trained)
    if world.one_step:
        only = line(advantage_term(td_error), "=", reward, "−", old)
        return Explanation(None, Equation((only,), remark=remark), advantage=td_error)
    first = line(error, "=", reward, "+", discount, "·", after, "−", old)

    complete = step.last or clipping.collected == 0 or gamma * lam == 0
    advantage = td_error if complete else math.nan
    later = Term("next advantage", math.nan, "next", LATER)
    if step.last or clipping.collected == 0:
        later = Term("none later", 0.0, "next", ENDED)
    reach = Term("λ", lam, "setting", "How much later TD errors count in this advantage.")
    second = line(advantage_term(advantage), "=", error, "+", discount, "·", reach, "·", later)
    remark += " Each ? is known once the batch is full." * (not complete)
    return Explanation(None, Equation((first, second), remark=remark), advantage=advantage)


def _remark(clipping: Clipping, trained: bool) -> str:
    if not trained:
        return f"Added to the batch, which it learns from in {plural(clipping.wait, 'step')}."
    epoch = f"epoch {clipping.epoch} of {clipping.epochs}"
    if clipping.collected == 0:
        return f"That filled the batch, and it began to learn from it: {epoch}."
    return f"Added to the next batch. It also learned from the last one: {epoch}."
