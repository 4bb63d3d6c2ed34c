"""A network's target and loss for one transition, as lines of an equation."""

from agents.dqn.recipe import SYMBOLS, Recipe
from agents.dqn.replay import Batch
from agents.dqn.target import Targets
from simulator.explain.equation import Line, Term, line, target_line

TRAINED_Q = "Q(s,a; w)"


def network_target_line(recipe: Recipe, batch: Batch, targets: Targets, index: int) -> Line:
    """The target of the batch's transition `index`, naming the networks that made it."""
    picker, valuer = SYMBOLS[recipe.picked_by], SYMBOLS[recipe.valued_by]
    value = f"Q(s′,a′; {valuer})"
    symbol = f"max {value}" if picker == valuer else f"{value}, {picker} picks a′"
    next_term = Term(symbol, float(targets.next_values[index]), "next")
    return target_line(
        float(targets.targets[index]),
        batch.rewards[index, : batch.lengths[index]].tolist(),
        recipe.gamma,
        None if batch.terminated[index] else next_term,
    )


def loss_line(recipe: Recipe, target: float, old: float) -> Line:
    """The loss is taken on the scaled error, which also decides Huber's branch."""
    error = recipe.reward_scale * (target - old)
    inner: list[Term | str] = [Term("target", target, "result"), "−", Term(TRAINED_Q, old, "old")]
    if recipe.reward_scale != 1:
        inner = [Term("scale", recipe.reward_scale, "setting"), "·", "(", *inner, ")"]
    if recipe.loss == "squared":
        return line(Term("loss", error * error, "result"), "=", "(", *inner, ")²")
    if abs(error) <= 1:
        return line(Term("Huber loss", error * error / 2, "result"), "=", "½", "(", *inner, ")²")
    return line(Term("Huber loss", abs(error) - 0.5, "result"), "=", "|", *inner, "|", "−", "½")
