"""A network's target and loss for one transition, as lines of an equation."""

from agents.dqn.recipe import TARGET, TRAINED, Recipe
from agents.dqn.replay import Batch
from agents.dqn.target import Targets
from agents.rule import Array
from simulator.explain.equation import Equation, Line, Term, line, target_line

# By the network that picks a′, and the one that values it.
NEXT_VALUE = {
    (TRAINED, TRAINED): "max Q(s′,a′)",
    (TARGET, TARGET): "max Q(s′,a′), target network",
    (TRAINED, TARGET): "Q(s′, best a′), target network",
    (TARGET, TRAINED): "Q(s′, target network's best a′)",
}


def sample_equation(
    recipe: Recipe, batch: Batch, targets: Targets, predictions: Array, index: int
) -> Equation:
    """The target and the loss of the batch's transition `index`."""
    target, old = float(targets.targets[index]), float(predictions[index])
    loss = loss_line(recipe, target, old)
    lines = network_target_line(recipe, batch, targets, index), loss
    return Equation(lines, target - old, min(abs(target - old), loss[0].value or 0))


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
        inner = [Term("scale", recipe.reward_scale, "setting"), "·", "(", *inner, ")"]
    if recipe.loss == "squared":
        return line(Term("loss", error * error, "result"), "=", "(", *inner, ")²")
    if abs(error) <= 1:
        return line(Term("Huber loss", error * error / 2, "result"), "=", "½", "(", *inner, ")²")
    return line(Term("Huber loss", abs(error) - 0.5, "result"), "=", "|", *inner, "|", "−", "½")
