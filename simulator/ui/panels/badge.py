"""The solved badge."""

from pygame import FRect

from simulator.common.words import brief, compact
from simulator.evaluation.greedy import Evaluation, is_exact
from simulator.session.snapshot import RunView
from simulator.ui.context import Context
from simulator.ui.toolkit.canvas import Point
from simulator.ui.toolkit.screen import HitArea
from simulator.ui.toolkit.theme import LABEL, SMALL, mix

FINITE_TEST = (
    "with no random moves it earns the best possible from the start, to within 1% of what "
    "is at stake, and it reaches an end wherever the best policy does"
)
WIDTH, HEIGHT = 88, 26


def _figure(run: RunView, evaluation: Evaluation) -> str:
    if run.world.scoring.exact_test:
        return f"{brief(-100 * evaluation.grade, 2)}% off at step {evaluation.step:,}"
    if "score" not in evaluation.means:
        lost = ", but it wanders or never arrives" if evaluation.lost else ""
        return f"value {brief(evaluation.grade)} at step {evaluation.step:,}{lost}"
    endings = ", ".join(f"{count} {ending}" for ending, count in evaluation.tally.most_common())
    name = run.world.scoring.name or "return"
    return f"mean {name} {brief(evaluation.means['score'])} at step {evaluation.step:,} ({endings})"


def _since(run: RunView, verdict: Evaluation) -> str:
    """What a newer test has shown, if it has not been played to a verdict."""
    newest = run.evaluations[-1]
    if newest is verdict:
        return ""
    return f"\nSince then, in a few episodes only: {_figure(run, newest)}."


def evaluations_shown(run: RunView) -> tuple[object, ...]:
    """Differs whenever the badges do."""
    shown = id(run.evaluation), id(run.last_evaluation), *map(id, run.evaluations[-1:])
    return shown + (evaluations_shown(run.rival) if run.rival else ())


def draw_badge(context: Context, at: Point) -> None:
    run, badge = context.run, FRect(at[0], at[1] - HEIGHT / 2, WIDTH, HEIGHT)
    if run.rival is None:
        _draw_badge(context, run, badge, "")
        return
    _draw_badge(context, run.rival, badge, "Original")
    _draw_badge(context, run, badge.move(WIDTH + 6, 0), "Fork")


def _draw_badge(context: Context, run: RunView, badge: FRect, side: str) -> None:
    """Only a current evaluation is green. An older one is grey, and says when it was made."""
    canvas, theme, evaluation = context.canvas, context.theme, run.last_evaluation
    # On a bandit one lucky pull would pass the test. Its regret says how it is doing.
    if run.world.one_step:
        return
    if context.withholding and is_exact(run.world):  # it would say which policy is the best
        return
    if not (run.evaluations and (is_exact(run.world) or run.world.scoring.goal)):
        return
    ink, footnote = theme.dim, side
    if evaluation is None:
        text, latest = "Testing…", "No test has finished on the world as it is now."
    elif run.world.nothing_to_win:
        text, latest = "No goal", run.world.nothing_to_win
    elif evaluation is run.evaluation:
        text, ink = ("✓ Solved", theme.reward) if evaluation.solved else ("Not solved", ink)
        latest = f"Latest test: {_figure(run, evaluation)}.{_since(run, evaluation)}"
        if not is_exact(run.world):  # playing takes a while, so it is about an earlier step
            footnote = side or f"at step {compact(evaluation.step)}"
    else:
        outcome = "passed" if evaluation.solved else "failed"
        text, footnote = "Testing…", side or f"{outcome} at {compact(evaluation.step)}"
        latest = f"Training has moved on since the last test {outcome}: {_figure(run, evaluation)}."
    badge = badge.inflate(0, 10 if footnote else 0)
    badge.width = max(WIDTH, canvas.width(footnote, SMALL.sized(10)) + 24)
    canvas.box(badge, mix(theme.panel, ink, 0.16), 13)
    at = badge.centerx, badge.centery - 7 * bool(footnote)
    canvas.text(text, at, LABEL.sized(13), ink, "centre")
    canvas.text(footnote, (badge.centerx, badge.centery + 9), SMALL.sized(10), theme.dim, "centre")
    goal = None if run.world.finite else run.world.scoring.goal
    test = goal.text if goal else run.world.scoring.exact_test or FINITE_TEST
    context.ui.add(HitArea(f"solved {side}".strip(), badge, f"Solved means that {test}.\n{latest}"))
