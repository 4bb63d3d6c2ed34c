"""Whether all that a lesson names exists, and whether any of it is Python code."""

import inspect
from typing import Any

from simulator.common.errors import QscopeError, unknown
from simulator.common.settings import parse_all
from simulator.lessons import on_screen
from simulator.lessons.figure_answers import FIGURE_ANSWERS, check_figure_answer
from simulator.lessons.lesson import FIXED, Lesson, Page, blaming, under_agent
from simulator.lessons.measures import MEASURES, OF_THE_WORLD
from simulator.run.saving.storage import code_named
from simulator.worlds.finite import EXIT
from simulator.worlds.gym.env_file import names_env_file
from simulator.worlds.gym.origin import KIND, PREFIX

UNLEARNED = "weights", "shared_tiles"


def code_in(lesson: Lesson) -> list[str]:
    """Each piece of Python code that it names, in words."""
    return list(dict.fromkeys(each for page in lesson.pages for each in _code_on(page)))


def _code_on(page: Page) -> list[str]:
    name = str(page.start.get("world", ""))
    is_gym = name.lower().startswith(PREFIX) or names_env_file(name)
    world = {"name": name, "kind": KIND if is_gym else ""}
    return [code for agent in page.agents for code in code_named({"agent": agent, "world": world})]


def check_lesson(lesson: Lesson, trust: bool = False) -> None:
    """Whether its worlds and settings exist. Slower than reading, as it builds each world.

    Checking a lesson that names Python code would run that code, so it waits for `trust`.
    """
    if code_in(lesson) and not trust:
        return
    for number, page in enumerate(lesson.pages, start=1):
        with blaming(f"{lesson.title}, page {number}"):
            if page.start:  # as the first page always has
                setup = lesson.setup_of(page.start)
            parse_all(setup.declared, page.set)
            for name, value in page.race.items():  # in the order that they will be made
                if name == "agent":
                    setup = under_agent(setup, lesson.agent_named(str(value)))
                else:
                    parse_all(setup.declared, {name: value})
            parse_all(setup.declared, page.until_set)
            if page.place:
                setup.world.state_named(page.place)
            if page.action and not (page.action == EXIT and setup.world.finite):
                setup.world.actions.number(page.action)
            if page.until_best:
                state, action = page.until_best
                setup.world.state_of(str(state))
                setup.world.actions.number(action)
                goes_on = number < len(lesson.pages) and not lesson.pages[number].start
                if goes_on and not page.until_set and page.setting not in setup.world.settings:
                    raise QscopeError(
                        "the next page goes on from until_best, so point_at must name the "
                        "setting to change if this page is skipped"
                    )
            if page.many_runs:
                lesson.options_of(page, setup)
            if page.asks_about_figure:
                check_figure_answer(page.many_runs, *page.answer)
            elif page.answer and not page.is_fixed:
                _check_answer(*page.answer)


def unreadable(page: Page, assignment: bool) -> str:
    """Why a student could not read its answer off the window, if they are asked to."""
    if not page.ask_after:
        return ""
    if (name := on_screen.measure_of(page)[0]) in on_screen.WITHHELD and assignment:
        return f"an assignment withholds the chart of {name}, so it cannot be read off the run"
    if name in on_screen.NOT_PRINTED and not page.choices and page.within is None:
        return (
            f"the window does not print the number for {name}, so give choices, "
            "or a within that allows for judging it by eye"
        )
    return ""


def lacks_steps(lesson: Lesson, number: int) -> bool:
    """Whether it is to be read off a run that has not begun."""
    page = lesson.pages[number]
    start = max(n for n in range(number + 1) if lesson.pages[n].start)
    if not page.ask_after or any(each.until_steps for each in lesson.pages[start : number + 1]):
        return False
    return on_screen.measure_of(page)[0] in MEASURES.keys() - {*OF_THE_WORLD, *UNLEARNED}


def _check_answer(name: Any, *arguments: Any) -> None:
    if str(name) not in MEASURES:
        if str(name) in FIGURE_ANSWERS:
            raise QscopeError("lead is for a race; for a figure of many runs, use final_lead")
        raise unknown("answer", name, [FIXED, *MEASURES, *FIGURE_ANSWERS])
    inspect.signature(MEASURES[name]).bind(None, *arguments)
    if name == "lead":  # its arguments are another answer
        _check_answer(*arguments)
