"""Opening the window, or saying why it cannot open."""

import os
import sys
from dataclasses import replace
from pathlib import Path

from simulator.common.errors import QscopeError
from simulator.common.shell import install_commands
from simulator.common.signals import interruption
from simulator.lessons.homework import reminder
from simulator.run.run import Run
from simulator.run.setup import Setup
from simulator.session.commands import opening, playing
from simulator.session.driver import Driver
from simulator.session.notices import Notice
from simulator.session.session import Session

# A thread that wants the GIL waits this long for it. Python's 5 ms would be most of a frame.
# Windows waits in whole milliseconds, so less would be no wait at all, and a core spinning.
SWITCH_SECONDS = 0.001 if sys.platform == "win32" else 0.0005
WELCOME = (
    "New here? Watch it learn, and drag a slider on the left. Space pauses, and N takes one "
    "explained step. Lessons guide you through the ideas; ? lists the keys."
)


def launch(
    start: Setup | Run, speed: float | None, paused: bool, lesson: Path | None, trust: bool
) -> None:
    os.environ.setdefault("SDL_WINDOWS_DPI_SCALING", "1")  # else Windows stretches and blurs it
    os.environ.setdefault("SDL_VIDEO_X11_WMCLASS", "Qscope")
    _check_display()
    from threadpoolctl import threadpool_limits

    from simulator.ui.app import App
    from simulator.ui.panels.lesson.card import open_lesson

    session = Session(speed)
    if isinstance(start, Run):  # it waits where it stood, as when it is opened from File
        session.send(lambda driver: opening.take_up_saved(driver, "", lambda: start))
    else:
        loading = start.agent.loading
        session.send(lambda driver: opening.take_up(driver, loading(), lambda: Run(start)))
        session.send(opening.offer_autosave)
        if not (paused or lesson):
            session.send(playing.play)
    sys.setswitchinterval(SWITCH_SECONDS)
    threadpool_limits(1)  # the heatmaps' small products would only keep more cores spinning
    app = App(session)
    if lesson:
        open_lesson(app.context, lesson, trust)
    elif not app.preferences.welcomed:
        app.preferences.welcomed = True
        session.send(_welcome)
    elif unfinished := reminder():
        session.send(lambda driver: _remind(driver, unfinished))
    with interruption() as interrupted:  # so that it autosaves, as when it is closed
        try:
            app.run(interrupted.is_set)
        finally:
            app.close()


def _welcome(driver: Driver) -> None:
    if driver.notices.card is None:
        driver.notices.show(Notice(WELCOME, seconds=20))


def _remind(driver: Driver, text: str) -> None:
    """Above the offer of the last run, if there is one."""
    card = driver.notices.card or Notice("", seconds=20)
    driver.notices.show(replace(card, text=f"{text}\n{card.text}".strip()))


def _check_display() -> None:
    try:
        import pygame

        is_community_edition = getattr(pygame, "IS_CE", False)
    except ImportError:
        is_community_edition = False
    if not is_community_edition:
        repair = install_commands("pygame-ce", removing=("pygame", "pygame-ce"))
        raise QscopeError(f"pygame-ce is missing or was overwritten by pygame; run:{repair}")
    try:
        pygame.display.init()
        # With no display SDL falls back to drawing where nobody can see.
        visible = pygame.display.get_driver() not in ("offscreen", "dummy")
    except pygame.error:
        visible = False
    if not visible and not (pygame.display.get_init() and os.environ.get("SDL_VIDEODRIVER")):
        raise QscopeError("there is no display for the window; the train command needs none")
