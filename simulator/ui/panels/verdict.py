"""The solved badge."""

from pygame import FRect

from simulator.evaluation import Verdict
from simulator.live.snapshot import RunView
from simulator.ui.canvas import Point
from simulator.ui.context import Context
from simulator.ui.screen import Spot
from simulator.ui.theme import LABEL, mix
from simulator.words import brief

FINITE_TEST = "the greedy policy's exact value from the start is within 1% of the best"


def _figure(run: RunView, verdict: Verdict) -> str:
    if run.world.exact_test:
        return f"{brief(-100 * verdict.grade, 2)}% off at step {verdict.step:,}"
    if "score" not in verdict.means:
        return f"value {brief(verdict.grade)} at step {verdict.step:,}"
    endings = ", ".join(f"{count} {ending}" for ending, count in verdict.tally.most_common())
    name = run.world.score_name or "return"
    return f"mean {name} {brief(verdict.means['score'])} at step {verdict.step:,} ({endings})"


def draw_verdict(context: Context, at: Point) -> None:
    canvas, theme, run = context.canvas, context.theme, context.run
    left, verdict = at[0], run.verdict
    if verdict and verdict.solved is not None:
        text, ink = ("✓ Solved", theme.reward) if verdict.solved else ("Not solved", theme.dim)
        if verdict.step < run.steps / 2 - run.setup.tuning.effort / 4:
            text, ink = "Testing…", theme.dim
        badge = FRect(left, at[1] - 13, 88, 26)
        canvas.box(badge, mix(theme.panel, ink, 0.16), 13)
        canvas.text(text, badge.center, LABEL.sized(13), ink, "centre")
        goal = run.world.goal if "score" in verdict.means else None  # else it was judged exactly
        test = goal.text if goal else run.world.exact_test or FINITE_TEST
        context.ui.add(
            Spot("solved", badge, f"Solved means {test}.\nLatest test: {_figure(run, verdict)}.")
        )
