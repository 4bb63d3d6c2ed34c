"""The linear system in numbers: both gains, and the eigenvalues that they lead to."""

from typing import NamedTuple, cast

import numpy as np
from pygame import FRect

from agents.rule import Array
from simulator.common.words import brief, fixed
from simulator.evaluation.exact_solution import TOLERANCE
from simulator.evaluation.greedy import error_of
from simulator.ui.context import Context
from simulator.ui.parts.charts import percent
from simulator.ui.toolkit.canvas import inset
from simulator.ui.toolkit.screen import HitArea
from simulator.ui.toolkit.theme import NUMBER, SMALL, SMALL_NUMBER
from simulator.worlds.linear.memory import loop_with_memory, seen_matrix, with_usual_past
from simulator.worlds.linear.system import Exact, closed_loop, radius
from simulator.worlds.linear.world import Linear

ROW = 21
NEAR_ZERO = 1e-3
WITH_MEMORY = (
    "The agent's own gain acts on y and its memory. Shown here is what that comes to in terms of "
    "s, after the smallest history that ends in s. The percentage compares the two gains' actions "
    "over all histories."
)


class Facts(NamedTuple):
    """What was learned, in terms of the state and so comparable with the exact answer.

    With memory, H and the gain are those after the smallest history that ends in each state.
    """

    world: Linear
    h: Array
    gain: Array
    loop: Array  # takes s, and any memory, one step on under the learned gain
    exact: Exact | None  # None also while answers are hidden

    @classmethod
    def of(cls, context: Context) -> "Facts | None":
        """None if the agent's Q is not a quadratic, or is not to be shown."""
        world, estimate = cast(Linear, context.run.world), context.run.estimate
        if context.world_only or not (learned := estimate and estimate.quadratic):
            return None
        system = world.physics
        to_x = seen_matrix(system) @ with_usual_past(system)
        to_z = np.zeros((len(learned.h), 3))
        to_z[:-1, :2], to_z[-1, 2] = to_x, 1
        loop = loop_with_memory(system, learned.gain)
        exact = None if context.hiding else world.exact
        return cls(world, to_z.T @ learned.h @ to_z, learned.gain @ to_x, loop, exact)

    @property
    def warning(self) -> str:
        if (exact := self.world.exact) is None or self.world.obstacle:
            return self.world.obstacle
        if radius(closed_loop(self.world.physics, exact.gain)) > 1:
            return "Even the best gain lets the state grow: γ shrinks the cost faster still."
        return ""


def _eigenvalues(loop: Array) -> Array:
    """The largest first. Memory adds more, which are 0 once it stands for the state alone."""
    values = np.array(sorted(np.linalg.eigvals(loop), key=abs, reverse=True))
    return values[: max(np.count_nonzero(np.abs(values) > NEAR_ZERO), 2)]


def _in_words(values: Array) -> list[str]:
    """A complex pair is written once, with ±."""
    return [
        brief(round(each.real, 2)) + (f" ± {brief(round(each.imag, 2))}i" if each.imag else "")
        for each in values
        if each.imag >= 0
    ]


def _largest(values: Array) -> str:
    """There is room for two eigenvalues, and a complex pair is not split."""
    count = 1 if values[1].imag and not values[0].imag else 2
    return ", ".join(_in_words(values[:count]) + ["…"] * (len(values) > count))


def draw_gains(context: Context, rect: FRect, facts: Facts) -> None:
    canvas, theme, exact = context.canvas, context.theme, facts.exact
    width = context.ui.heading("Gain", (rect.left, rect.top + 10))
    canvas.text("a = −K s", (rect.left + width + 10, rect.top + 10), SMALL, theme.dim)
    if exact:
        error = error_of(facts.world, context.run.policy)
        ink = theme.reward if error <= TOLERANCE else theme.error
        canvas.text(f"{percent(error)} off", (rect.right, rect.top + 10), SMALL, ink, "right")
    rows = ("learned", theme.accent, facts.gain), ("Riccati", theme.reward, exact and exact.gain)
    for row, (name, colour, gain) in enumerate(rows):
        y = rect.top + 36 + ROW * row
        canvas.text(name, (rect.left, y), SMALL, colour)
        texts = ["", "hidden" if context.hiding else "none"]
        texts = texts if gain is None else [fixed(k, 4 if abs(k) < 100 else 0) for k in gain]
        for right, text in zip((rect.right - 88, rect.right), texts, strict=True):
            canvas.text(text, (right, y), NUMBER, align="right")
    tip = "The agent's own gain acts on y = Cs. Shown here is that gain times C, which acts on s."
    tip = WITH_MEMORY if facts.world.physics.memory else tip
    context.ui.add(HitArea("gains", FRect(rect.topleft, (rect.width, 70)), tip))


def draw_facts(context: Context, rect: FRect, facts: Facts) -> None:
    canvas, theme, system = context.canvas, context.theme, facts.world.physics
    draw_gains(context, rect, facts)
    top = rect.top + 94
    width = context.ui.heading("Eigenvalues", (rect.left, top))
    canvas.text("of A − BK", (rect.left + width + 10, top), SMALL, theme.dim)
    canvas.text("max |λ|", (rect.right, top), SMALL, theme.dim, "right")
    loops = [("no control", theme.dim, np.array(system.a)), ("learned", theme.accent, facts.loop)]
    if facts.exact:
        loops.append(("Riccati", theme.reward, closed_loop(system, facts.exact.gain)))
    spectra = [(name, colour, _eigenvalues(loop)) for name, colour, loop in loops]
    for row, (name, colour, values) in enumerate(spectra):
        y, largest = top + 26 + ROW * row, float(np.abs(values).max())
        canvas.text(name, (rect.left, y), SMALL, colour)
        canvas.text(_largest(values), (rect.right - 62, y), SMALL_NUMBER, align="right")
        if len(values) > 2:
            tip = f"Memory adds eigenvalues. Largest first: {', '.join(_in_words(values))}."
            context.ui.add(HitArea("eigenvalues", FRect(rect.left, y - 10, rect.width, ROW), tip))
        ink = theme.text if largest < 1 else theme.error
        size = fixed(largest, 3 if largest < 10 else 0)
        canvas.text(size, (rect.right, y), SMALL_NUMBER, ink, "right")

    plane = inset(rect, 0, top + 88 - rect.top, 0, 20)
    if plane.height < 60:
        return
    unit = min(plane.size) / 2 / 1.3
    canvas.box(plane, theme.background)
    canvas.circle(plane.center, unit, theme.faint, 1)
    canvas.rule(plane.midleft, plane.midright, theme.line)
    canvas.rule(plane.midtop, plane.midbottom, theme.line)
    inner = plane.inflate(-12, -12)
    marks = {"no control": (3.5, 0.0), "learned": (4.0, 0.0), "Riccati": (8.0, 1.5)}
    for name, colour, values in spectra:
        for value in values:
            at = plane.centerx + unit * value.real, plane.centery - unit * value.imag
            reach, edge = marks[name]
            canvas.circle(tuple(np.clip(at, inner.topleft, inner.bottomright)), reach, colour, edge)
    note = "Inside the circle, every state dies away."
    canvas.text(note, (plane.centerx, plane.bottom + 12), SMALL, theme.dim, "centre")
