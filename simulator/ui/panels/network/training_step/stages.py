"""What each of the four stages lists, pictures and says."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from pygame import FRect

from agents.dqn.recipe import TARGET
from agents.rule import Array
from simulator.common.words import brief, decimals_for, fixed, plural
from simulator.explain.equation import MOST_DECIMALS
from simulator.explain.wording import worded
from simulator.learners.dqn.equation import is_rounding
from simulator.learners.dqn.training_step import refits
from simulator.ui.context import Context
from simulator.ui.panels.network.training_step import pictures
from simulator.ui.panels.network.training_step.pairs import APART, Column, action_text, state_text
from simulator.ui.panels.network.training_step.walk import ShownStep


class Stage(NamedTuple):
    name: str
    short: str
    columns: list[Column]
    draw_picture: Callable[[Context, FRect], FRect]  # returns the room that it leaves for words
    words: str


def stages_of(shown: ShownStep) -> list[Stage]:
    if refits(shown.step.record.recipe):
        train = _move_weights(shown)._replace(name="Train the new network", short="Train")
        stages = [_training_set(shown), train, _follow(shown)]
    else:
        stages = [each(shown) for each in (_draw_a_batch, _make_targets, _move_weights, _follow)]
    say = partial(worded, shown.world)
    return [
        stage._replace(
            columns=[each._replace(title=say(each.title)) for each in stage.columns],
            words=say(stage.words),
        )
        for stage in stages
    ]


def _inputs(shown: ShownStep) -> list[Column]:
    states = shown.step.record.batch.states
    return [
        Column("input: state", lambda row: state_text(shown, states[row]), "dim", False),
        Column("and action", partial(action_text, shown), "dim", False),
    ]


def _numbers(*columns: tuple[str, Array, str], change: Array | float = 0) -> list[Column]:
    """All with the same decimals, enough to show the usual `change`."""
    largest = max(float(np.abs(values).max()) for _, values, _ in columns)
    usual = float(np.median(np.abs(change)))
    usual = 0 if is_rounding(usual, largest) else usual
    decimals = max(min(decimals_for(largest, 5), 3), decimals_for(usual, 2) if usual else 0)

    def cell(values: Array, row: int) -> str:
        return fixed(float(values[row]), min(decimals, MOST_DECIMALS))

    return [Column(title, partial(cell, values), colour) for title, values, colour in columns]


def _draw_a_batch(shown: ShownStep) -> Stage:
    record = shown.step.record
    batch, recipe = record.batch, record.recipe

    def led_to(row: int) -> str:
        return "the end" if batch.terminated[row] else state_text(shown, batch.next_states[row])

    def rewards(row: int) -> str:
        paid = [brief(each) for each in batch.rewards[row, : batch.lengths[row]].tolist()]
        return APART.join(paid[:2]) + " …" * (len(paid) > 2)

    state, action = _inputs(shown)
    columns = [
        state._replace(title="state"),
        action._replace(title="action"),
        Column("reward" if recipe.n_step == 1 else "reward, next", rewards, "reward"),
        Column("led to", led_to, "next", False),
    ]
    name, stored = "Draw a batch", plural(record.stored, "step")
    if recipe.buffer == 1:
        name = "Take one step"
        words = "Nothing is stored. The network learns from the step just taken, and then forgets "
        words += "it. One step is much like the next, which makes this way of learning unsteady."
    elif recipe.batches > 1:
        words = f"From the {stored} that it remembers, {recipe.batches} batches of "
        words += f"{recipe.batch:,} were drawn at random; the last of them is listed here."
    else:
        words = f"From the {stored} that it remembers, {recipe.batch:,} were drawn at random, "
        words += "repeats allowed. "
        words += "Mixing old steps with new stops the latest from crowding out what it knew."
    if recipe.n_step > 1:
        words += f" Each row runs on for up to {recipe.n_step} steps, with a reward for each."
    if len(record.serials) > recipe.batch:
        words += " An exit gets a row for each action, as all are worth the same there."
    return Stage(name, "Batch", columns, partial(pictures.draw_memory, shown), words)


def _make_targets(shown: ShownStep) -> Stage:
    record = shown.step.record
    recipe, targets = record.recipe, record.targets
    later = recipe.gamma**record.batch.lengths * targets.next_values
    columns = _numbers(
        ("reward" if recipe.n_step == 1 else "rewards", targets.targets - later, "reward"),
        ("+ what follows", later, "next"),
        ("= y: target", targets.targets, "text"),
    )
    guesser = "the target network's" if recipe.valued_by == TARGET else "the network's own"
    paid = "the reward" if recipe.n_step == 1 else f"up to {recipe.n_step} rewards"
    words = "Each step becomes an example: given the input, answer y. "
    words += f"The target y is {paid} really paid, plus {guesser} guess of what follows, "
    words += "discounted by γ.\nA dot on the line is a Q that already equals its target."
    picture = partial(pictures.draw_fit, shown)
    return Stage("Make targets", "Targets", _inputs(shown) + columns, picture, words)


def _training_set(shown: ShownStep) -> Stage:
    record = shown.step.record
    words = f"Each of the {plural(record.stored, 'stored step')} is a pair (x, y). x is the input: "
    words += "a state and an action. y is the reward, plus γ times the old network's best next Q."
    if (listed := len(np.unique(record.serials))) < record.stored:
        words += f" {listed:,} of them are listed."
    picture = partial(pictures.draw_memory, shown)
    return Stage("The training set", "Training set", _make_targets(shown).columns, picture, words)


def _move_weights(shown: ShownStep) -> Stage:
    step, recipe = shown.step, shown.step.record.recipe
    before, after = step.q
    columns = _numbers(
        ("y: target", step.record.targets.targets, "text"),
        ("Q before", before, "old"),
        ("Q after", after, "accent"),
        change=after - before,
    )
    was, now = step.loss
    digits = 3 + min(max(decimals_for(now - was, 2) - decimals_for(was, 3), 0), 4)
    aim = "The weights moved to bring " + (
        "this Q nearer y." if len(before) == 1 else "these Q values nearer y on the whole."
    )
    how = (
        f"Over {recipe.batches} random batches of them, the loss"
        if recipe.batches > 1
        else "The loss"
    )
    went = "fell" if now < was else "rose" if now > was else "went"
    words = (
        f"{how}, which measures the gap, {went} from {brief(was, digits)} to {brief(now, digits)}."
    )
    words = f"{aim} {words} {_reach(shown)}"
    if is_rounding(after - before, before) and not shown.trained_map.any():
        words = "Nothing changed to speak of."
        if is_rounding(step.record.targets.targets - before, before):
            words += " These Q values already equal their targets, so they teach nothing more."
    picture = partial(pictures.draw_change, shown, shown.trained_map, True)
    return Stage("Move the weights", "Weights", _inputs(shown) + columns, picture, words)


def _reach(shown: ShownStep) -> str:
    """How far beyond the batch the step was felt."""
    moved = shown.plane.states[shown.trained_map != 0]
    if not len(moved):
        return "No value V on this map changed."
    if (visits := shown.step.trained.after.visits(moved)) is None:
        words = "The value V rose where blue and fell where orange, also in states "
        return words + "never seen. A table would change one cell."
    words = f"The weights are shared, so the value V moved in {plural(len(moved), 'state')} here"
    if unseen := int((~visits.any(axis=1)).sum()):
        return f"{words}, even in {unseen:,} never visited."
    others = len(np.setdiff1d(moved, shown.step.record.batch.states))
    return f"{words}, even in {others:,} not trained on." if others else f"{words}."


def _follow(shown: ShownStep) -> Stage:
    step, recipe = shown.step, shown.step.record.recipe
    before, after = step.target_q
    name, short = "Target network follows", "Follow"
    titles = "Q, trained", "Q, copy before", "copy after"
    words = "The target network is a copy that lags behind, so that the targets hold steady. "
    if refits(recipe):
        name, short, titles = "Swap the networks", "Swap", ("new network", "old network", "swapped")
        words = "The old network stood still and made every target. Now the new one replaces it, "
        words += "and will make the next training set's targets."
    elif recipe.target_network == "none":
        words = "There is no target network. The trained network makes its own targets, so each "
        words += "training step also moves what it is aiming at."
        columns = _numbers(("Q, trained", step.q[1], "accent"))
        return Stage(name, short, _inputs(shown) + columns, lambda _, rect: rect, words)
    elif recipe.target_network == "soft":
        words += f"Its weights moved {brief(100 * recipe.tau)}% of the way to the trained ones."
    elif recipe.target_network == "previous":
        words += "It took the weights that the trained network had before this step."
    elif wait := -step.number % recipe.target_every:
        words += f"It stood still, and will be copied afresh in {plural(wait, 'training step')}."
    else:
        words += "It has just been copied afresh from the trained network."
    numbers = zip(titles, (step.q[1], before, after), ("accent", "old", "next"), strict=True)
    columns = _numbers(*numbers, change=after - before)
    picture = partial(pictures.draw_change, shown, shown.target_map, False)
    return Stage(name, short, _inputs(shown) + columns, picture, words)
