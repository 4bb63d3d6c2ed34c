"""A network's target and loss for one transition, as lines of an equation."""

import numpy as np

from agents.dqn.recipe import TARGET, TRAINED, Recipe
from agents.dqn.replay import Batch
from agents.dqn.target import Targets
from agents.rule import Array
from simulator.explain.equation import Equation, Line, Term, line, target_line

# By the network that picks a′, and the one that values it.
NEXT_VALUE = {
    (TRAINED, TRAINED): "max Q(s′,a′)",
    (TARGET, TARGET): "max Q(s′,a′), by older copy",
    (TRAINED, TARGET): "best next Q, by older copy",
    (TARGET, TRAINED): "next Q of older copy's best move",
}
ROUNDING = 2e-5  # of a value; a network keeps about seven digits, and its sums lose some


def is_rounding(change: Array | float, values: Array | float) -> bool:
    """Whether a change in a network's values is too small to be more than rounding."""
    return bool(np.abs(change).max() <= ROUNDING * np.abs(values).max())


def sample_equation(
    recipe: Recipe, batch: Batch, targets: Targets, predictions: Array, index: int
) -> Equation:
    """The target and the loss of the batch's transition `index`."""
    target, old = float(targets.targets[index]), float(predictions[index])
    loss = loss_line(recipe, target, old)
    lines = network_target_line(recipe, batch, targets, index), loss
    error = 0 if is_rounding(target - old, old) else abs(target - old)
    return Equation(lines, target - old, min(error, loss[0].value or 0))


def network_target_line(recipe: Recipe, batch: Batch, targets: Targets, index: int) -> Line:
    """The target of the batch's transition `index`, naming the networks that made it."""
    symbol = NEXT_VALUE[recipe.picked_by, recipe.valued_by]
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
    inner: list[Term | str] = [Term("target", target, "result"), "−", Term("Q(s,a)", old, "old")]
    if recipe.reward_scale != 1:
        inner = [Term("to network units", recipe.reward_scale, "setting"), "·", "(", *inner, ")"]
    if recipe.loss == "squared":
        return line(Term("loss", error * error, "result"), "=", "(", *inner, ")²")
    if abs(error) <= 1:
        return line(Term("loss", error * error / 2, "result"), "=", "½", "(", *inner, ")²")
    return line(Term("loss", abs(error) - 0.5, "result"), "=", "|", *inner, "|", "−", "½")
