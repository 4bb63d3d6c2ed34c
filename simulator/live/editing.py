"""Commands that edit and save a gridworld's map."""

from collections.abc import Callable
from pathlib import Path

from simulator.errors import QscopeError
from simulator.files import written_whole
from simulator.live.driver import Driver
from simulator.live.lane import Lane
from simulator.worlds.gridmap import GridMap
from simulator.worlds.gridworld import Gridworld
from simulator.worlds.mapfile import map_text

MOST_UNDOS = 100


def _layout(lane: Lane) -> GridMap:
    if not isinstance(lane.run.world, Gridworld):
        raise QscopeError("only a gridworld has a map")
    return lane.run.world.layout


def edit(driver: Driver, change: Callable[[GridMap], GridMap], stroke: object) -> None:
    """Edits that share a `stroke` are undone together."""
    lane = driver.lane
    before = _layout(lane)
    try:
        after, continuing = change(before), stroke is lane.stroke
        if after.same_as(before):
            return
        lane.edit(after, continuing)
    except QscopeError as error:
        driver.notices.say(f"Not changed: {error}")  # a card would shift the map under the brush
        return
    if not continuing:
        lane.maps, lane.undone, lane.stroke = [*lane.maps[1 - MOST_UNDOS :], before], [], stroke


def undo(driver: Driver) -> None:
    _swap(driver, driver.lane.maps, driver.lane.undone, "undo")


def redo(driver: Driver) -> None:
    _swap(driver, driver.lane.undone, driver.lane.maps, "redo")


def _swap(driver: Driver, source: list[GridMap], sink: list[GridMap], verb: str) -> None:
    if not source:
        driver.notices.say(f"There is no edit to {verb}.", 2)
        return
    before = _layout(driver.lane)
    driver.lane.edit(source[-1])
    source.pop()
    sink.append(before)


def save_map(driver: Driver, path: Path) -> None:
    text = map_text(_layout(driver.lane), driver.lane.run.settings)
    with written_whole(path) as file:
        file.write(text.encode())
    driver.notices.say(f"Saved {path}")
