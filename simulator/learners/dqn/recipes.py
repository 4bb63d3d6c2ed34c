"""DQN's three recipes, each only a bundle of defaults, and what any settings amount to."""

from agents.dqn.recipe import TARGET, TRAINED, Recipe
from agents.network import Shape
from simulator.common.settings import Values
from simulator.common.words import brief, plural
from simulator.engine.schedules import FALLING
from simulator.worlds.world import World

LECTURES = {"loss": "squared", "n_step": 1, "alpha": 0.001, "layer_norm": False}
ONLINE: Values = LECTURES | {
    "replay": False, "target_network": "previous", "picked_by": TARGET, "valued_by": TRAINED,
}  # fmt: skip
# w⁻ is the old network: it stands still for a whole update, and then the new one is swapped in.
FITTED: Values = LECTURES | {
    "replay": True, "buffer": 10_000, "warm_up": 500, "update_every": 500, "batches": 100,
    "batch": 128, "target_network": "hard", "target_every": 1,
    "picked_by": TARGET, "valued_by": TARGET,
}  # fmt: skip
RECIPES: dict[str, Values] = {"tuned": {}, "online": ONLINE, "fitted": FITTED}

# No replay is a buffer of one step, learned from once.
NO_REPLAY = dict.fromkeys(("buffer", "batch", "warm_up", "update_every", "batches", "n_step"), 1)
NO_TARGET = {"picked_by": TRAINED, "valued_by": TRAINED}
# An update cannot be interrupted. This much work takes about a quarter of a second.
MOST_WORK = 600_000_000


def implied(values: Values) -> Values:
    return RECIPES[values["recipe"]]


def _in_force(values: Values) -> Recipe:
    """The settings, with those that do not apply overruled."""
    used = dict(values)
    if not values["replay"]:
        used |= NO_REPLAY
    if values["target_network"] == "none":
        used |= NO_TARGET
    return Recipe(*(used[name] for name in Recipe._fields))


def recipe_of(values: Values, shape: Shape) -> Recipe:
    """What the agent does. A very large network gets fewer batches an update than were asked."""
    recipe = _in_force(values)
    rows = recipe.batch * (shape.actions if shape.action_is_input else 1)
    # Rows times weights, each padded for the costs that do not shrink with it.
    work = (rows + 32) * (shape.size + 32 * shape.features + 2000)
    return recipe._replace(batches=min(recipe.batches, max(MOST_WORK // work, 1)))


def differences(values: Values, world: World) -> list[str]:
    """How these settings depart from the lectures: from `fitted` with replay, else `online`."""
    recipe, replays = _in_force(values), values["replay"]
    lecture = FITTED if replays else ONLINE
    hold = values.get("hold", 1)
    roles = recipe.picked_by, recipe.valued_by
    follows = recipe.target_network == lecture["target_network"] and (
        recipe.target_network != "hard" or recipe.target_every == lecture["target_every"]
    )
    lines = {
        f"1 step = {hold} frames": hold > 1,
        f"Targets look {recipe.n_step} steps ahead, not 1": recipe.n_step > 1,
        "Large errors count less (Huber loss)": recipe.loss != lecture["loss"],
        _following(recipe): not follows,
        f"The {roles[0]} network picks the next action; the {roles[1]} one values it": (
            recipe.target_network != "none"
            and roles != (lecture["picked_by"], lecture["valued_by"])
        ),
        f"Trains a little every {plural(recipe.update_every, 'step')}, not in bursts": (
            replays and recipe.batches == 1
        ),
        f"Remembers {recipe.buffer:,} steps, not {FITTED['buffer']:,}": (
            replays and recipe.buffer != FITTED["buffer"]
        ),
        "Explores, where the lecture has ε = 0": not replays and values["epsilon"] > 0,
        "Each weight has its own step size (Adam)": not replays,
        "α falls as it learns": (
            values["alpha_schedule"] in FALLING and values["alpha"] > values["alpha_end"]
        ),
        f"The network learns Q × {brief(recipe.reward_scale)}": recipe.reward_scale != 1,
        "Its last hidden layer is rescaled (layer norm)": (
            values["layer_norm"] and values["layers"] > 0
        ),
        "Its inputs are rescaled": bool(world.continuous),
    }
    return [line for line, differs in lines.items() if differs]


def _following(recipe: Recipe) -> str:
    return {
        "none": "No target network",
        "hard": f"The target network is renewed every {plural(recipe.target_every, 'update')}",
        "soft": f"The target network follows gradually, τ = {brief(recipe.tau)}",
        "previous": "The target network is one update behind",
    }[recipe.target_network]
