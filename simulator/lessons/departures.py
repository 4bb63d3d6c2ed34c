"""Whether a run is still the one that a page set up, and what was done to it unasked."""

import hashlib
import json

from simulator.engine.history import END_STEP, ENDING
from simulator.engine.schedules import held
from simulator.lessons.bookmark import Bookmark, Outset
from simulator.lessons.lesson import Page
from simulator.run.run import Run
from simulator.run.state import Event
from simulator.session.open_run import OpenRun
from simulator.worlds.finite import EXIT

DOINGS = {
    "act": "chose actions yourself",
    "edit": "edited the map",
    "explore_again": "made it explore again",
    "place": "moved the agent",
    "revise": "changed the rule",
    "rewrite": "changed the environment",
    "shove": "shoved it",
}


def outsets_of(open_run: OpenRun) -> tuple[Outset, ...]:
    runs = (each.run for each in open_run.racers)
    return tuple(
        Outset(run.steps, len(run.log), _digest(run, len(run.log)), run.settings) for run in runs
    )


def _digest(run: Run, events: int) -> str:
    setup = run.setup
    start = setup.world_name, setup.source.edited, setup.agent.name, setup.seed, setup.chosen
    history = json.dumps([start, run.log[:events]], sort_keys=True)
    return hashlib.sha256(history.encode()).hexdigest()


def is_lost(open_run: OpenRun, bookmark: Bookmark) -> bool:
    """As after a reset, the end of the page's race, or going back to before the page."""
    return len(open_run.racers) < len(bookmark.outsets) or any(
        racer.run.steps < outset.step or _digest(racer.run, outset.events) != outset.digest
        for racer, outset in zip(open_run.racers, bookmark.outsets, strict=False)
    )


def events_on_page(open_run: OpenRun, bookmark: Bookmark) -> list[Event]:
    return open_run.run.log[bookmark.outsets[0].events :]


def steps_as_asked(open_run: OpenRun, bookmark: Bookmark) -> int:
    """The step up to which every action was the one that the page names, if it names one."""
    action, step = bookmark.lesson.pages[bookmark.staged].action, bookmark.first_step
    if not action:
        return open_run.run.steps
    run = open_run.run
    actions, episodes = run.world.actions, run.record.episodes
    asked = EXIT if action == EXIT else actions.at(actions.number(action)).name
    has_exits = bool(run.world.finite and run.world.finite.has_exits)
    exits = episodes[(episodes[:, ENDING] >= 0) & has_exits, END_STEP] - 1  # any key takes one
    for event in events_on_page(open_run, bookmark):
        if event.kind == "act" and event.step == step:
            step += action == EXIT or step in exits or event.arguments == [asked]
    return step


def is_misplaced(open_run: OpenRun, bookmark: Bookmark) -> bool:
    """Whether the agent was moved, before the page's first step, from where the page put it."""
    before = open_run.run.log[: bookmark.outsets[0].events]
    places = [
        event
        for event in (*before[-1:], *events_on_page(open_run, bookmark))
        if event.kind == "place" and event.step == bookmark.first_step
    ]
    return bool(places) and places[-1:] != before[-1:]


def unasked(open_run: OpenRun, bookmark: Bookmark) -> list[str]:
    """In words that follow “You”."""
    page, outset = bookmark.lesson.pages[bookmark.staged], bookmark.outsets[0]
    doings = ["forked the run"] * (len(open_run.racers) > len(bookmark.outsets))
    events, declared = events_on_page(open_run, bookmark), open_run.run.setup.declared
    at_first: dict[str, object] = {}
    later: dict[str, object] = {}
    for event in events:
        if event.kind == "change":
            asked = event.arguments[0]
            (at_first if event.step == outset.step else later).update(held(asked, declared) | asked)
        elif event.kind in DOINGS and not _is_invited(event, page, outset):
            doings.append(DOINGS[event.kind])
    if is_misplaced(open_run, bookmark):
        doings.append(DOINGS["place"])
    invited = {*page.until_set, *held(page.until_set, declared)}
    invited |= {page.setting} if page.until_best else set()
    moved = (name for name, value in at_first.items() if value != outset.settings.get(name))
    names = list(dict.fromkeys([*(name for name in moved if name not in invited), *later]))
    titles = [declared[name].title for name in names if name.removesuffix("_schedule") == name]
    if titles := titles or [declared[name].title for name in names]:
        doings.insert(0, f"changed {', '.join(titles)}")
    return list(dict.fromkeys(doings))


def _is_invited(event: Event, page: Page, outset: Outset) -> bool:
    if event.kind == "place":
        return event.step == outset.step  # only the last of these counts
    if event.kind == "edit":
        return bool(page.until_best) and event.step == outset.step and not page.setting
    return event.kind == "act" and bool(page.action)
