"""Making a `RunView` of a run."""

from contextlib import closing

from simulator.run.timeline import Timeline
from simulator.session.jobs import Workers
from simulator.session.open_run import OpenRun
from simulator.session.snapshot import RunView


def view_of(timeline: Timeline) -> RunView:
    with closing(Workers()) as workers:
        return OpenRun(timeline, workers).view()
