"""Two racers on one stage, each under or beside its name."""

from functools import partial

from pygame import FRect

from simulator.analysis.race import Side, differences
from simulator.session.commands import travel
from simulator.ui.context import Context
from simulator.ui.painters import painter_of
from simulator.ui.painters.base import share_scale
from simulator.ui.toolkit.canvas import inset
from simulator.ui.toolkit.theme import SMALL, STRONG

ABOVE, BESIDE = 26, 104  # the room that a racer's name takes
GAP = 4
TURN_SECONDS = 0.03


def is_stacked(context: Context) -> bool:
    """Whether this is a race in a world so wide that one racer lies over the other."""
    return bool(context.rival) and painter_of(context).is_wide


def _split(context: Context, half: FRect) -> tuple[FRect, FRect]:
    """A racer's name and its world, in whichever way leaves a map the larger cells."""
    ways = [(FRect(half.topleft, (half.width, ABOVE)), inset(half, 0, ABOVE, 0, 0))]
    if (layout := context.run.world.layout) is None or not is_stacked(context):
        return ways[0]
    rows, columns = layout.shape
    # The name stays close to its map, which gets a cell to spare for its labels.
    both = half.inflate(min(BESIDE + half.height * (columns + 1) / rows - half.width, 0), 0)
    ways.append((FRect(both.topleft, (BESIDE, both.height)), inset(both, BESIDE, 0, 0, 0)))
    return max(ways, key=lambda way: min(way[1].width / columns, way[1].height / rows))


def draw_race(context: Context, rival: Context, area: FRect) -> None:
    ui = context.ui
    painter_of(rival).view = painter_of(context).view
    # At speed every number on both maps keeps changing, which is too much for one frame.
    busy = context.snapshot.playing and context.snapshot.outrun and not context.shown.demonstration
    seconds = TURN_SECONDS if busy and context.run.world.finite else 0
    if is_stacked(context):
        half = FRect(area.topleft, (area.width, (area.height - GAP) / 2))
    else:
        half = FRect(area.topleft, (area.width / 2 - GAP, area.height))
    for racer, other in ((rival, context), (context, rival)):
        label, scene = _split(context, half)
        _draw_label(context, racer, other, label)
        with ui.disabled(racer is rival):
            name = "original" if racer is rival else "fork"
            ui.region(name, scene, object(), partial(painter_of(racer).draw, scene), seconds)
        half.bottomright = area.bottomright
    rescaled = share_scale([painter_of(rival), painter_of(context)])
    ui.stale |= rescaled and not seconds  # those who take turns are soon redrawn anyway


def _draw_label(context: Context, racer: Context, other: Context, rect: FRect) -> None:
    canvas, theme, is_fork = context.canvas, context.theme, racer is context
    title, colour = ("Fork", theme.accent) if is_fork else ("Original", theme.rival)
    runs = racer.run, other.run
    about = differences(*(Side(run.setup, run.settings, run.chosen) for run in runs))
    canvas.fill(rect, theme.panel)
    left, y = rect.left + 2, rect.top + 11
    width = canvas.text(title, (left, y), STRONG, colour) + 10
    button = FRect(rect.right - 56, rect.top, 56, 23)
    if rect.height > rect.width / 2:
        button.bottomleft = left, rect.bottom - 6
        with canvas.clipped(inset(rect, 0, 0, 0, 32)):
            canvas.paragraph(about, (left, y + 11), rect.width - 8, SMALL)
    else:
        room, agent = rect.width - width - 66, racer.run.setup.agent.title
        if canvas.width(about, SMALL) > room and agent == other.run.setup.agent.title:
            about = about.removeprefix(f"{agent}, ")  # what differs matters more
        about = canvas.shortened(about, SMALL, room)
        canvas.text(about, (left + width, y), SMALL)
    keep, tip = context.command(travel.end_race, is_fork), "End the race, and go on with this one."
    context.ui.button("Keep", button, keep, tip, name=f"keep {title}")
