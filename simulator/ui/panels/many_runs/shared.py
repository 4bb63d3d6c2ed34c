"""What the cards of Many runs agree on: each series' colour, and the run being pointed at."""

from dataclasses import dataclass

from simulator.session.commands import many_runs
from simulator.sweep.many_runs import Figure, ManyRunsView
from simulator.ui.context import Context
from simulator.ui.painters import painter_of
from simulator.ui.painters.finite import FinitePainter
from simulator.ui.toolkit.theme import INK, SERIES, Colour, Theme, mix, readable_on


def series_colour(theme: Theme, index: int) -> Colour:
    """Darker on a light theme, where it must also do for words."""
    # Their yellow and second blue would then look like the first two colours.
    colours = (*SERIES[:4], theme.next, SERIES[5], theme.text)
    colour = colours[index % len(colours)]
    if readable_on(theme.panel) == INK:
        return mix(colour, INK, 0.35 if readable_on(colour) == INK else 0.1)
    return colour if readable_on(colour) == INK else mix(colour, theme.text, 0.2)


@dataclass
class Pointed:
    """The run under the pointer, which every card picks out. Only the card under it sets it."""

    run: tuple[int, int] | None = None  # the index of its series, and its seed


def view_of(context: Context) -> ManyRunsView:
    """For what is drawn only while the view is open."""
    assert context.snapshot.many_runs
    return context.snapshot.many_runs


def watch_run(context: Context, series: int, seed: int) -> None:
    """Open it on the stage, with its greedy path if it has one."""
    if isinstance(painter := painter_of(context), FinitePainter):
        painter.show_path_from_start()
    context.command(many_runs.watch, series, seed)()


def current_figure(context: Context) -> Figure | None:
    """None also while a control shows a value that the learner has not been given."""
    return view_of(context).figure if context.settings == context.run.settings else None
