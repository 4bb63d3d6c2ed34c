"""Beside a bandit's equation: what its pulls have come to. The stage already shows each arm's Q."""

from pygame import FRect

from simulator.analysis.curves import BEST_ARM, REGRET
from simulator.common.words import brief
from simulator.engine.history import SCORE, TOTAL
from simulator.ui.context import Context
from simulator.ui.toolkit.screen import HitArea
from simulator.ui.toolkit.theme import BODY, NUMBER

LATEST = 100  # pulls
MEAN = "The total reward over the number of pulls. The chart gives the mean of recent ones only."


def draw_pulls(context: Context, rect: FRect) -> None:
    canvas, theme, record = context.canvas, context.theme, context.run.record
    context.ui.card(rect, "Fork so far" if context.rival else "So far")
    if not record.count:
        context.ui.message(rect, "No pull yet")
        return
    sums, latest = record.buckets.sum(axis=0), record.episodes[-LATEST:, SCORE]
    best = f"{(latest == 0).sum()} of the last {len(latest)}"
    rows = (
        ("Total reward", brief(sums[TOTAL], 4), theme.reward, "All that its pulls have paid."),
        ("Mean of all pulls", brief(sums[TOTAL] / record.count), theme.text, MEAN),
        ("Best arm pulled", "?" if context.hiding else best, theme.text, BEST_ARM.about),
        ("Regret", "?" if context.hiding else brief(0 - sums[SCORE]), theme.error, REGRET.about),
    )
    pitch = min((rect.height - 48) / len(rows), 34)
    for index, (name, value, colour, tip) in enumerate(rows):
        row = FRect(rect.left + 16, rect.top + 38 + index * pitch, rect.width - 32, pitch)
        canvas.text(name, row.midleft, BODY, theme.dim)
        canvas.text(value, row.midright, NUMBER, colour, "right")
        context.ui.add(HitArea(name, row, tip))
