"""Commands that edit and save a gridworld's map."""

from collections.abc import Callable
from pathlib import Path

from simulator.common.errors import QscopeError
from simulator.common.files import diverted_note, diverting_if_in_use, written_whole
from simulator.session.driver import Driver
from simulator.session.open_run import Strokes
from simulator.worlds.gridworld.gridmap import GridMap
from simulator.worlds.gridworld.mapfile import map_text

MOST_UNDOS = 100


def _layout(driver: Driver) -> GridMap:
    if (layout := driver.open_run.run.world.layout) is None:
        raise QscopeError("only a gridworld has a map")
    return layout


def edit(driver: Driver, change: Callable[[GridMap], GridMap], stroke: object) -> None:
    """Edits that share a `stroke` are undone together."""
    before, strokes = _layout(driver), driver.open_run.strokes
    try:
        after, continuing = change(before), stroke is strokes.current
        if after.same_as(before):
            return
        driver.branch()
        driver.open_run.edit(after, continuing)
    except QscopeError as error:
        driver.notices.say(f"Not changed: {error}")  # a card would shift the map under the brush
        return
    driver.notices.remark = None
    if why := driver.open_run.run.world.nothing_to_win:
        driver.notices.say(why)
    if not continuing:
        driver.open_run.strokes = Strokes([*strokes.done[1 - MOST_UNDOS :], before], [], stroke)


def undo(driver: Driver) -> None:
    _swap(driver, driver.open_run.strokes.done, driver.open_run.strokes.undone, "undo")


def redo(driver: Driver) -> None:
    _swap(driver, driver.open_run.strokes.undone, driver.open_run.strokes.done, "redo")


def _swap(driver: Driver, source: list[GridMap], sink: list[GridMap], verb: str) -> None:
    if not source:
        driver.notices.say(f"There is no edit to {verb}.", 2)
        return
    before = _layout(driver)
    driver.open_run.edit(source[-1])
    source.pop()
    sink.append(before)


def save_map(driver: Driver, path: Path) -> None:
    text = map_text(_layout(driver), driver.open_run.run.settings)
    with diverting_if_in_use() as diverted, written_whole(path) as file:
        file.write(text.encode())
    if diverted:
        driver.notices.report(diverted_note(diverted))
    else:
        driver.notices.say(f"Saved {path}")
