"""The buttons that take the next action by hand."""

from pygame import FRect

from simulator.common.words import brief
from simulator.explain.wording import worded
from simulator.learners.ranking import ranking_at
from simulator.session.commands import playing
from simulator.ui.context import Context
from simulator.ui.toolkit.key_names import key_sign
from simulator.ui.toolkit.theme import BODY, LABEL, SMALL
from simulator.ui.toolkit.widgets import Choice

NARROWEST, WIDEST = 22, 64


def draw_action_buttons(context: Context, rect: FRect) -> None:
    canvas, run, world, shown = context.canvas, context.run, context.run.world, context.shown
    # A button acts on the run, which has moved on from a demonstration or a sampled step.
    state = world.state_of(run.state)
    ranking, actions = ranking_at(run.policy, world, state), world.actions_in(state)
    if world.is_exit(state):
        actions = [max(actions, key=ranking.values.__getitem__)]
    choices, keys = [], []
    for action in actions:
        name = world.action_name(state, action)
        keys.append(key := "" if world.is_exit(state) else key_sign(world.actions[action].key))
        tip = f"Take “{name}” yourself{key and f' (key {key})'}. The agent learns from it."
        if run.estimate and ranking.known[action]:
            tip += worded(world, f" Its Q there is {brief(ranking.values[action], 4)}.")
        choices.append(Choice(name, context.aimed(playing.step, action), tip))

    label = "Your move"
    if world.finite and world.finite.model.size > 1 and not (shown.demonstration or shown.sampled):
        label = f"Next, from {world.finite.place_name(state)}"
    label = canvas.shortened(label, SMALL, rect.width / 2)
    left = (
        rect.left + 18 + canvas.text(label, (rect.left + 8, rect.centery), SMALL, context.theme.dim)
    )
    pitch = min((rect.right - 2 - left) / max(len(choices), 1), WIDEST)
    # A digit says nothing about its action, so names are better wherever they fit.
    names_fit = all(canvas.width(each.label, LABEL) < pitch - 6 for each in choices)
    if pitch < NARROWEST or (world.finite and not (names_fit or all(keys)) and len(choices) > 1):
        box = FRect(rect.right - 155, rect.top, 150, rect.height)
        context.ui.dropdown("act", f"{len(choices)} actions", box, choices, "Take one yourself.")
        return
    for index, (choice, key) in enumerate(zip(choices, keys, strict=True)):
        box = FRect(
            rect.right - 2 - pitch * (len(choices) - index), rect.top, pitch - 3, rect.height
        )
        named = not key or (key.isdigit() and names_fit and world.finite)
        face = canvas.shortened(choice.label, BODY, box.width) if named else key
        context.ui.button(face, box, choice.pick, choice.tip, name=f"act {choice.label}")
