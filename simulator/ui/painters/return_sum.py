"""Returns: the episode's, written out as a discounted sum, and each move's, as a tag."""

from collections.abc import Sequence
from itertools import groupby

from pygame import FRect

from simulator.common.words import brief, power_of
from simulator.engine.history import REWARDS_KEPT
from simulator.ui.context import Context
from simulator.ui.painters.tags import TAG, draw_tag, tag_area
from simulator.ui.toolkit.canvas import Canvas, Point
from simulator.ui.toolkit.theme import LABEL, SMALL, Colour

STYLE = LABEL.sized(18)
MOST_TERMS, MOST_ZEROS = 9, 3
Pieces = list[tuple[str, Colour]]


def draw_credits(canvas: Canvas, returns: Sequence[tuple[Point, float]], room: float) -> None:
    """The return that followed each move. Where two would overlap, the later in the list stays."""
    taken: list[FRect] = []
    for at, value in reversed(returns):
        texts = f"G {brief(value)}", f"G {brief(value, 2)}", brief(value, 2), brief(value, 1)
        text = next((each for each in texts if canvas.width(each, TAG) + 6 <= room), "")
        if text and (area := tag_area(canvas, text, at, room)).collidelist(taken) < 0:
            draw_tag(canvas, text, at, canvas.theme.old, room)
            taken.append(area)


def draw_return(context: Context, rect: FRect) -> None:
    canvas, step = context.canvas, context.shown.step
    rewards = context.episode.rewards
    title = "Return of this episode" + ("" if step and step.ending else " so far")
    if len(rewards) == REWARDS_KEPT:
        title = f"Return of its first {REWARDS_KEPT:,} steps"
    left = rect.left + 4
    width = context.ui.heading(title, (left, rect.top + 18))
    canvas.text("R₁ + γR₂ + γ²R₃ + …", (left + width + 14, rect.top + 18), SMALL, context.theme.dim)
    for first_terms in range(MOST_TERMS, -1, -1):
        pieces = _sum(context, rewards, first_terms)
        if sum(canvas.width(text, STYLE) for text, _ in pieces) < rect.width - 8:
            break
    for text, colour in pieces:
        left += canvas.text(text, (left, rect.top + 43), STYLE, colour)


def _sum(context: Context, rewards: tuple[float, ...], first_terms: int) -> Pieces:
    """The first few terms, the last, and the total. A run of zeros is one term."""
    theme, gamma = context.theme, context.settings["gamma"]
    pieces: Pieces = []
    terms: list[tuple[int, float, int]] = []  # the power of γ, the reward, and how many of it
    for is_zero, group in groupby(enumerate(rewards), lambda term: term[1] == 0):
        each = [(power, reward, 1) for power, reward in group]
        terms += [(each[0][0], 0, len(each))] if is_zero and len(each) > MOST_ZEROS else each
    for place, (power, reward, count) in enumerate(terms):
        if place < first_terms or place == len(terms) - 1:
            if count > 1:
                pieces.append((" + " * bool(power) + f"({count:,} zeros)", theme.dim))
                continue
            if power:
                discount = power_of(brief(gamma, 4), power)
                pieces += [(" + ", theme.dim), (f"{discount}·", theme.accent)]
            text = brief(reward, 4)
            pieces.append((f"({text})" if power and reward < 0 else text, theme.reward))
        elif place == first_terms:
            pieces.append((" + …" if power else "…", theme.dim))
    total = sum(reward * gamma**power for power, reward in enumerate(rewards))
    return [*pieces, (f" = {brief(total, 5)}" if pieces else "0", theme.text)]
