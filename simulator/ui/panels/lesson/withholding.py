"""Taking off the stage whatever would work out an assignment's answers."""

from simulator.session.commands import many_runs, messages, opening
from simulator.sweep.many_runs import Options
from simulator.sweep.measures import NAMES
from simulator.ui.context import Context
from simulator.ui.panels.sidebar import agents_for


def withhold(context: Context, wanted: Options | None) -> bool:
    """Once a frame, with the page's own figure. Returns whether anything had to go."""
    return _withhold_figure(context, wanted) or _withhold_planner(context)


def _withhold_figure(context: Context, wanted: Options | None) -> bool:
    """Changes one that is measured against the exact values, unless the page asks for it."""
    view = context.snapshot.many_runs
    if not view or view.options.measure in (*NAMES.values(), wanted and wanted.measure):
        return False
    context.command(many_runs.change, measure="return")()
    said = "That measure rests on the exact values, which an assignment withholds."
    context.command(messages.say, said, 8)()
    return True


def _withhold_planner(context: Context) -> bool:
    """The menu offers none, but one may come back with its world or from a file."""
    run = context.snapshot.run
    if run is None or run.agent.acts or run.lesson is not None:
        return False
    learner = next(name for name, kind in agents_for(run.world).items() if kind.acts)
    context.command(opening.switch_agent, learner)()
    said = f"{run.agent.title} works out the exact values, which an assignment withholds."
    context.command(messages.say, said, 8)()
    return True
