"""Each state's learned V, beside the exact value of the present policy and of the best one."""

import numpy as np
from pygame import FRect

from simulator.common.words import brief
from simulator.evaluation.answers import answer
from simulator.session.snapshot import RunView
from simulator.ui.context import Context
from simulator.ui.painters.readings import learns_chances
from simulator.ui.toolkit.canvas import inset
from simulator.ui.toolkit.heat import Scale
from simulator.ui.toolkit.plot import NOTE, Plot
from simulator.ui.toolkit.screen import HitArea

MOST_STATES = 400  # the policy is evaluated within a frame


def has_true_values(run: RunView) -> bool:
    world = run.world.finite
    return bool(world and world.model.size <= MOST_STATES and learns_chances(run))


def draw_critic(context: Context, rect: FRect) -> str:
    run, canvas, theme = context.run, context.canvas, context.theme
    world = run.world.finite
    if not (world and run.check and run.check.solution.world is world):
        context.ui.message(rect, "Answers are hidden." if context.hiding else "Solving…")
        return ""
    every, solution = np.arange(world.model.size), run.check.solution
    true = answer(world, run.settings["gamma"], run.policy.chances(every), None).v
    best = solution.q.max(axis=1)
    states = every[solution.judged.any(axis=1) & ~world.terminal & np.isfinite(true)]
    if not len(states):
        context.ui.message(rect, "Every true value is infinite.")
        return ""
    states = states[np.argsort(best[states], kind="stable")]
    series = [
        ("best policy", best[states], theme.reward),
        ("its policy", true[states], theme.accent),
    ]
    if (learned := run.policy.learned_v(states)) is not None:
        series.append(("learned V", learned, theme.old))

    values = context.steady_range("critic", np.concatenate([each for _, each, _ in series]))
    plot = Plot(canvas, inset(rect, 0, 14, 0, 0), "states", Scale(0, len(states)), values)
    plot.value_axis()
    xs, pitch = plot.x(np.arange(len(states)) + 0.5).tolist(), plot.area.width / len(states)
    left, half = plot.area.left, min(max(0.35 * pitch, 1), 22)
    for name, heights, colour in series:
        left += canvas.text(name, (left, rect.top + 2), NOTE, colour) + 14
        for x, y in zip(xs, plot.y(heights).tolist(), strict=True):
            if heights is learned:
                canvas.circle((x, y), min(max(pitch / 3, 1.2), 3.5), colour)
            else:
                # The best policy's mark is thicker, so that it shows behind an equal one.
                thick = 6 if colour is theme.reward else 2
                canvas.box(FRect(x - half, y - thick / 2, 2 * half, thick), colour, 1)

    names = [world.place_name(int(state)) for state in states]
    below = plot.area.bottom + 14
    if max(canvas.width(name, NOTE) for name in names) < pitch - 4:
        for name, x in zip(names, xs, strict=True):
            canvas.text(name, (x, below), NOTE, theme.dim, "centre")
    else:
        label = "states, from worst to best"
        canvas.text(label, (plot.area.centerx, below), NOTE, theme.dim, "centre")
    for index, (name, x) in enumerate(zip(names, xs, strict=True)):
        facts = ", ".join(f"{label} {brief(heights[index], 4)}" for label, heights, _ in series)
        column = FRect(x - pitch / 2, plot.area.top, pitch, plot.area.height)
        context.ui.add(HitArea(f"true V at {name}", column, f"At {name}: {facts}."))
    if learned is None:
        return ""
    return f"off by {brief(float(np.sqrt(np.mean((learned - true[states]) ** 2))), 2)}"
