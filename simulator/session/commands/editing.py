"""Commands that edit and save a gridworld's map."""

from collections.abc import Callable
from pathlib import Path

from simulator.common.errors import QscopeError
from simulator.common.files import diverted_note, diverting_if_in_use, written_whole
from simulator.session.commands.current_run import branch
from simulator.session.driver import Driver
from simulator.worlds.gridmap import GridMap
from simulator.worlds.gridworld.mapfile import map_text


def _layout(driver: Driver) -> GridMap:
    if (layout := driver.open_run.run.world.layout) is None:
        raise QscopeError("only a gridworld has a map")
    return layout


def edit(driver: Driver, change: Callable[[GridMap], GridMap], gesture: object = None) -> None:
    """Edits that share a `gesture` are undone together."""
    open_run, before = driver.open_run, _layout(driver)
    try:
        if (after := change(before)).same_as(before):
            return
        branch(driver)
        is_new_stroke = not open_run.continues(gesture)
        open_run.edit(after, gesture)
    except QscopeError as error:
        driver.notices.say(f"Not changed: {error}")  # a card would shift the map under the brush
        return
    driver.notices.clear_remark()
    if why := open_run.run.world.nothing_to_win:
        driver.notices.say(why)
    if is_new_stroke:
        open_run.edits.record(before)


def undo(driver: Driver, redo: bool = False) -> None:
    open_run, layout = driver.open_run, driver.open_run.run.world.layout
    if not (layout and open_run.edits.swap(redo, layout, open_run.edit)):
        driver.notices.say(f"There is no edit to {'redo' if redo else 'undo'}.", 2)


def redo(driver: Driver) -> None:
    undo(driver, redo=True)


def save_map(driver: Driver, path: Path) -> None:
    text = map_text(_layout(driver), driver.open_run.run.settings)
    with diverting_if_in_use() as diverted, written_whole(path) as file:
        file.write(text.encode())
    if diverted:
        driver.notices.report(diverted_note(diverted))
    else:
        driver.notices.say(f"Saved {path}")
