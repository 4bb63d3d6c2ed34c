"""The Network view: the state going in, the hidden units, the outputs and the paths between."""

import numpy as np
from pygame import FRect

from simulator.session.snapshot import RunView
from simulator.ui.context import Context
from simulator.ui.painters import painter_of
from simulator.ui.panels.clipping import draw_clipping_card
from simulator.ui.panels.network.columns import TITLE
from simulator.ui.panels.network.inputs import draw_inputs
from simulator.ui.panels.network.outputs import draw_outputs
from simulator.ui.panels.network.plane import SlicePlane
from simulator.ui.panels.network.reading import Reading, question_of, state_in_view
from simulator.ui.panels.network.training_step import draw_training_step
from simulator.ui.panels.network.units import Grid, draw_enlarged, draw_layer, pointed_unit
from simulator.ui.parts.slice_axes import SliceAxes
from simulator.ui.toolkit.canvas import Point, eased, inset
from simulator.ui.toolkit.theme import SMALL, mix

ABOUT = "The neural network at work: the state going in, every unit, and what comes out."
BACK, ESCAPE = "Back to the real state", "\x1b"
INPUTS_WIDTH, OUTPUTS_WIDTH = 132, 184
ALONG = np.linspace(0, 1, 24)
CURVE = np.stack([ALONG, [eased(share) for share in ALONG]], axis=1)


def has_network(run: RunView) -> bool:
    return run.policy.network is not None


def reading_of(context: Context) -> Reading:
    """Worked out again only when the weights, the state or the question change."""
    network, state, world = context.run.policy.network, state_in_view(context), context.run.world
    assert network
    action, axes = question_of(context).action, world.continuous and SliceAxes(context).options.axes
    return painter_of(context).cached(
        "network reading",
        (network, state, action, axes),
        lambda: Reading(context, network, state, action),
    )


def network_caption(context: Context) -> str:
    reading = reading_of(context)
    if context.run.world.is_exit(reading.state):
        alike = "every output is trained towards the same value"
        moot = "these chances make no difference"
        return f"The only move here is to exit, so {alike if reading.chances is None else moot}."
    name = context.run.world.actions[reading.action].name
    output = ("" if reading.chances is None else "the preference ") + reading.output_name(name)
    lines = f"Lines: what adds most to {output}, or in orange takes from it."
    ask = "pick a cell" if context.run.world.finite else "drag a number"
    if not reading.now.hidden:
        return f"{lines} On the left, {ask} to ask “what if?”."
    return f"{lines} Dot: active now. Blank: silent. Point at a unit, or {ask} to ask “what if?”."


def draw_network(context: Context, area: FRect, header: FRect) -> None:
    reading = reading_of(context)
    context.canvas.fill(area, context.theme.panel)
    _draw_header(context, header, reading)
    body = inset(area, 6, TITLE + 2, 6, 2)
    inputs = FRect(body.topleft, (INPUTS_WIDTH, body.height))
    outputs = FRect(body.right - OUTPUTS_WIDTH, body.top, OUTPUTS_WIDTH, body.height)
    between = inset(body, INPUTS_WIDTH, 0, OUTPUTS_WIDTH, 0)
    layers = len(reading.now.hidden)
    gap = between.width / (6 + 4 * max(layers, 1)) * 0.9
    width = (between.width - gap) / max(layers, 1) - gap
    grids = [
        draw_layer(context, FRect(left, body.top, width, body.height), reading, layer)
        for layer in range(layers)
        for left in [between.left + gap + layer * (width + gap)]
    ]
    if not layers:
        note = "No hidden layers: each output is a weighted sum of the inputs."
        context.ui.message(FRect(between.left, area.top, between.width, 30), note)
    starts = draw_inputs(context, inputs, reading)
    pointed = [pointed_unit(context, grid, layer) for layer, grid in enumerate(grids)]
    _draw_paths(context, reading, starts, grids, draw_outputs(context, outputs, reading))
    for layer, unit in enumerate(pointed):
        if unit is not None:
            draw_enlarged(context, area, grids[layer], reading, layer, unit)


def draw_network_card(context: Context, rect: FRect) -> None:
    """How the network was last trained."""
    (draw_clipping_card if context.run.clipping else draw_training_step)(context, rect)


def _draw_paths(
    context: Context, reading: Reading, starts: list[Point], grids: list[Grid], end: Point
) -> None:
    """The thicker a line, the more it carries, against the others between the same layers."""
    canvas, theme, links = context.canvas, context.theme, reading.links
    for link in reversed(links):
        layer = link.layer
        start = grids[layer - 1].place(link.source).midright if layer else starts[link.source]
        stop = grids[layer].place(link.target).midleft if layer < len(grids) else end
        most = max(abs(each.contribution) for each in links if each.layer == layer)
        share = abs(link.contribution) / most
        colour = theme.accent if link.contribution > 0 else theme.heat_low
        path = start + CURVE * np.subtract(stop, start)
        canvas.lines(path, mix(theme.panel, colour, 0.7 + 0.3 * share), 1 + 1.2 * share)
    for layer, unit in {(link.layer - 1, link.source) for link in links if link.layer}:
        canvas.outline(grids[layer].place(unit).inflate(4, 4), theme.text, 1.2, 3)


def _draw_header(context: Context, header: FRect, reading: Reading) -> None:
    """From the right: what a tile covers, then the way back from a "what if"."""
    canvas, theme, ui, question = context.canvas, context.theme, context.ui, question_of(context)
    right, y, asking = header.right, header.centery, question.what_if is not None
    words = "Each tile shows every state"
    if isinstance(reading.plane, SlicePlane):
        axes, words = reading.plane.axes, "Each tile:"
        names = [axis.title(", ") for axis in (axes.across, axes.up)]
        if (
            canvas.width("".join(names), SMALL)
            > header.width - 240 - ui.button_width(BACK) * asking
        ):
            names = [canvas.shortened(axis.symbol, SMALL, 70) for axis in (axes.across, axes.up)]
        for side, label in ((1, f"{names[1]} (up)"), (0, f"{names[0]} (across)")):
            right -= canvas.width(label, SMALL) + 28
            name, at = f"network axis {side}", (right + 8, y)
            choices = axes.choices(side, name, FRect(at, (0, 11)))
            tip = "Tiles vary these two numbers of the state, and keep the rest as on the left."
            ui.link_menu(name, label, at, SMALL, choices, tip)
    if not asking or right - canvas.width(words, SMALL) > header.left + ui.button_width(BACK):
        canvas.text(words, (right - 2, y), SMALL, theme.dim, "right")
    if asking:
        rect = FRect(header.topleft, (ui.button_width(BACK), header.height))
        tip = "This state is made up, and the run is not affected. Click for the real one (Esc)."
        ui.button(BACK, rect, question.back_to_live, tip, primary=True, name="back to live")
        if button := ui.find("back to live"):
            button.invites = ESCAPE.__eq__
