"""The card under the network: its latest training step, stage by stage."""

from functools import partial

from pygame import FRect

from simulator.common.words import plural
from simulator.learners.dqn.inside import NetworkInside
from simulator.session.commands import playing
from simulator.ui.context import Context
from simulator.ui.panels.network.training_step.pairs import draw_pair_equation, draw_table
from simulator.ui.panels.network.training_step.stages import Stage, stages_of
from simulator.ui.panels.network.training_step.walk import Walk
from simulator.ui.toolkit.canvas import centred, inset, line_height
from simulator.ui.toolkit.theme import BODY, SMALL
from simulator.ui.toolkit.widgets import Choice

HEADER = 50
NARROW = 960  # a narrower card has short tabs, and shows a row's equation without the table
TABLE_SHARE = 0.46
GAP = 30


def draw_training_step(context: Context, rect: FRect) -> None:
    ui, inside, walk = context.ui, context.run.inside, context.kept(Walk)
    assert isinstance(inside, NetworkInside)
    ui.card(rect)
    left = rect.left + 30 + ui.heading("One training step", (rect.left + 16, rect.top + 26))
    narrow, body = rect.width < NARROW, inset(rect, 16, HEADER, 16, 8)
    label = "Next" if narrow else "Next training step"
    button = FRect(0, rect.top + 11, ui.button_width(label, "C"), 30).move_to(right=body.right - 6)
    tip = "Go on until the network has trained once more."
    ui.button(label, button, context.command(playing.next_change), tip, "C", name="next training")
    walk.follow(context, inside.training_step)
    if (shown := walk.shown) is None:
        _draw_waiting(context, body, inside)
        return
    stages = stages_of(shown)
    walk.stage = min(walk.stage, len(stages) - 1)
    left = ui.tabs(_tabs(walk, stages, narrow), (left, rect.top + 10)).right
    when = f"at step {shown.step.record.step:,}"
    if context.canvas.width(when, SMALL) + 20 < button.left - left:
        at = button.left - 12, button.centery
        context.canvas.text(when, at, SMALL, context.theme.dim, "right")

    stage, table = stages[walk.stage], body.move_to(width=body.width * TABLE_SHARE)
    beside = inset(body, table.width + GAP, 0, 0, 0)
    if walk.row is None or not narrow:
        draw_table(context, table, walk, shown, stage.columns)
    if walk.row is None:
        _draw_beside(context, beside, stage)
    else:
        draw_pair_equation(context, body if narrow else beside, walk, shown, walk.row)


def _tabs(walk: Walk, stages: list[Stage], narrow: bool) -> list[Choice]:
    return [
        Choice(
            f"{index + 1} {stage.short if narrow else stage.name}",
            partial(walk.turn_to, index),
            current=index == walk.stage,
        )
        for index, stage in enumerate(stages)
    ]


def _draw_beside(context: Context, rect: FRect, stage: Stage) -> None:
    """The stage's picture, and its words in the largest type that fits."""
    canvas = context.canvas
    words = stage.draw_picture(context, rect)
    for size in (13, 12.5, 12, 11.5, 11, 10.5, 10):
        style = SMALL.sized(size)
        if len(canvas.wrap(stage.words, style, words.width)) * line_height(style) <= words.height:
            break
    canvas.paragraph(stage.words, words.topleft, words.width, style)


def _draw_waiting(context: Context, rect: FRect, inside: NetworkInside) -> None:
    ui, wait = context.ui, inside.steps_to_training
    if inside.training_step:
        ui.message(rect, "Working it out…", BODY)
    elif inside.capacity == 1:
        ui.message(rect, "The network trains on each step as it is taken. Take one.", BODY)
    else:
        text = f"The agent has stored {plural(inside.stored, 'step')} to learn from, "
        text += f"and will train after {wait:,} more."
        ui.message(rect.move(0, -20), text, BODY)
        ui.progress(centred((320, 4), rect.move(0, 6).center), 1 - wait / (inside.stored + wait))
