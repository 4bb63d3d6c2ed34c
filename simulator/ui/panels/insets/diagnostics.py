"""Small charts that open up the learner: its loss, its two networks, its bins and its record."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from pygame import FRect

from agents.rule import Array
from simulator.common.words import brief, compact, decimals_for, fixed
from simulator.engine.history import ENDING
from simulator.explain.wording import worded
from simulator.learners.inside import LOSS, STEP
from simulator.ui.context import Context
from simulator.ui.parts.charts import draw_legend, first_step_shown, plot_over_run
from simulator.ui.parts.slice_maps import SliceMaps
from simulator.ui.toolkit.canvas import inset
from simulator.ui.toolkit.hatching import hatch
from simulator.ui.toolkit.heat import LogScale, Scale, colour_bar
from simulator.ui.toolkit.plot import NOTE
from simulator.ui.toolkit.theme import SMALL, SMALL_NUMBER, Colour, mix
from simulator.worlds.base import TIMED_OUT

RECENT_EPISODES = 100
Series = tuple[str, Colour, Array]  # its name, colour and numbers


def _draw_series(context: Context, rect: FRect, series: Sequence[Series], waiting: str) -> None:
    first = first_step_shown(context)
    shown = [(colour, rows[rows[:, 0] >= first]) for _, colour, rows in series]
    finite = (rows[np.isfinite(rows[:, 1]), 1] for _, rows in shown)
    heights = [np.percentile(values, [0, 98]) for values in finite if len(values)]
    heights += [rows[-1:, 1] for _, rows in shown]
    values = context.steady_range(series[0][0], np.concatenate([[0], *heights]))
    plot = plot_over_run(context, inset(rect, 0, 0, 0, 20), values)
    for colour, rows in shown:
        if len(rows):
            plot.curve(rows[:, 0], rows[:, 1], colour, 1.6)
    if not len(series[0][2]):
        context.ui.message(plot.area, waiting)
    legend = [
        (f"{name} {brief(rows[-1, 1]) if len(rows) else ''}", colour)
        for name, colour, rows in series
    ]
    draw_legend(context, (rect.left + 2, rect.bottom - 7), legend)


def draw_training(column: int, name: str, context: Context, rect: FRect) -> None:
    assert context.run.inside is not None
    rows = context.run.inside.training[:, [STEP, column]]
    colour = context.theme.error if column == LOSS else context.theme.old
    _draw_series(context, rect, [(name, colour, rows)], "The network has not trained yet")


def draw_prediction(context: Context, rect: FRect) -> None:
    evaluations, theme = context.run.evaluations, context.theme
    rows = np.array([(each.step, each.predicted, each.means["discounted"]) for each in evaluations])
    rows = rows.reshape(-1, 3)
    series = [
        ("predicted", theme.old, rows[:, [0, 1]]),
        ("really collected", theme.reward, rows[:, [0, 2]]),
    ]
    _draw_series(context, rect, series, "Not tested yet")


def _draw_rows(
    context: Context,
    rect: FRect,
    names: Sequence[str],
    columns: Sequence[Series],
    scale: Scale,
    decimals: int,
) -> None:
    """A row for each name, with a thin bar and a figure for each column."""
    canvas, theme = context.canvas, context.theme
    height = min((rect.height - 20) / len(names), 34)
    label_width = max(canvas.width(name, SMALL) for name in names) + 12
    figures = 56 * len(columns)
    track = rect.left + label_width, rect.right - figures - 4
    for row, name in enumerate(names):
        y = rect.top + (row + 0.5) * height
        canvas.text(name, (rect.left + 2, y), SMALL.sized(min(12.5, height - 1)))
        for index, (_, colour, values) in enumerate(columns):
            zero, end = np.interp([0, values[row]], scale, track).tolist()
            colour = theme.error if colour == theme.reward and values[row] < 0 else colour
            thick = min(height * 0.6 / len(columns), 10)
            top = y - thick * len(columns) / 2 + index * thick
            canvas.box(FRect(min(zero, end), top, max(abs(end - zero), 1), thick - 1), colour, 2)
            at = rect.right - figures + 56 * (index + 1), y
            ink = colour if values[row] else mix(theme.panel, colour, 0.45)
            canvas.text(fixed(values[row], decimals), at, SMALL_NUMBER, ink, "right")
    draw_legend(context, (rect.left + 2, rect.bottom - 7), [column[:2] for column in columns])


def draw_networks(context: Context, rect: FRect) -> None:
    run, theme = context.run, context.theme
    if run.inside is None or run.inside.target is None:
        context.ui.message(rect, "There is no target network to compare with.")
        return
    state = run.world.state_of(context.shown.state)
    actions = list(run.world.actions_in(state) or range(len(run.world.actions)))
    online, target = (each.q_at(state)[actions] for each in (context.estimate, run.inside.target))
    scale = context.steady_range("networks", np.concatenate([online, target, [0]]))
    trained = worded(run.world, "Q here: trained")
    columns = [(trained, theme.old, online), ("target network", theme.next, target)]
    decimals = min(decimals_for(max(map(abs, scale)), 4), 3)
    names = [run.world.actions[action].name for action in actions]
    _draw_rows(context, rect, names, columns, scale, decimals)


def draw_outcomes(context: Context, rect: FRect) -> None:
    run, theme = context.run, context.theme
    names = [*run.world.narrator.endings, TIMED_OUT]
    latest = run.record.episodes[-RECENT_EPISODES:, ENDING]
    recent = Counter(run.world.narrator.ending(int(each)) for each in latest)
    test = run.last_evaluation
    when = f" at step {compact(test.step)}" if test and test is not run.evaluation else ""

    def column(what: str, colour: Colour, tally: Counter[str]) -> Series:
        shares = [100 * tally[name] / max(tally.total(), 1) for name in names]
        return f"% of {tally.total()} {what}", colour, np.array(shares)

    tested = column(f"tests{when}", theme.text, test.tally if test else Counter())
    columns = [column("in training", theme.accent, recent), tested]
    labels = list(map(run.world.narrator.label, names))
    _draw_rows(context, rect, labels, columns, Scale(0, 100), 0)


def draw_reward_terms(context: Context, rect: FRect) -> None:
    step, world = context.shown.step, context.run.world
    terms = np.array(step.terms if step else [0.0] * len(world.term_names))
    reach = context.steady_range("terms", np.append(np.abs(terms), 0)).high
    column = f"this step's reward: {fixed(terms.sum(), 2)}", context.theme.reward, terms
    _draw_rows(context, rect, world.term_names, [column], Scale(-reach, reach), 2)


def draw_bins(context: Context, rect: FRect) -> None:
    """Visits to the bins of two numbers of the state, summed over all the others."""
    canvas, theme, table = context.canvas, context.theme, context.estimate.table
    maps = SliceMaps(context)
    assert table and table.bins is not None
    visits = table.counts.sum(axis=1).reshape(table.bins.counts)
    across, up = maps.options.axes
    summed = np.einsum(visits, range(visits.ndim), [up, across])
    # A whole number may be drawn over only some of its values.
    top, left = (
        round(shown.low - maps.world.axes[index].low)
        for shown, index in ((maps.up, up), (maps.across, across))
    )
    summed = summed[top : top + maps.up.bins, left : left + maps.across.bins][::-1]
    scale = LogScale(*context.steady_range("bins", np.array([0, summed.max()])))
    area = inset(rect, 46, 0, 0, 46)
    canvas.image(scale.colours(summed, theme, summed > 0), area)
    hatch(canvas, area, summed == 0)
    for x in np.linspace(area.left, area.right, summed.shape[1] + 1).tolist():
        canvas.rule((x, area.top), (x, area.bottom), theme.line)
    for y in np.linspace(area.top, area.bottom, summed.shape[0] + 1).tolist():
        canvas.rule((area.left, y), (area.right, y), theme.line)
    maps.draw_markers(area)
    maps.draw_axes(area)
    foot = FRect(rect.left, rect.bottom - 20, rect.width, 20)
    ever = f"{np.count_nonzero(visits):,} of {visits.size:,} ever visited"
    colour_bar(canvas, inset(foot, canvas.text(ever, foot.midleft, NOTE) + 10, 0, 0, 0), scale)
