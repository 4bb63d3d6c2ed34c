"""Playing any lesson in the window as a student would, from what its pages say."""

import math
from concurrent.futures import Future
from functools import partial

import numpy as np
import pygame

from assets import FOLDER
from simulator.lessons.measures import would_be_best
from simulator.session.commands import playing

FILES = sorted((FOLDER / "lessons").glob("*.toml"))


def built_in(prefix):
    return next(path for path in FILES if path.name.startswith(prefix))


def drop(window, path):
    window.post(pygame.DROPFILE, file=str(path))
    window.settle()


def on_page(window, number):
    def arrived():
        card = window.context.lesson
        assert not (card and card.problem), card.problem
        return card and card.on_page and card.number == number - 1

    window.until(arrived)
    window.settle()
    return window.context.lesson


def begin(open_window, path, page=1):
    """Skips to that page."""
    window = open_window("rover", size=(1280, 720))
    # No answer depends on the badge, and the lander's takes 100 flights for each test.
    window.session.send(lambda driver: setattr(driver.workers, "in_process", lambda job: Future()))
    drop(window, path)
    on_page(window, 1)
    for _ in range(page - 1):
        window.click("next page")
    on_page(window, page)
    return window


def predict(window, guess):
    """And waits while a first try is checked."""
    button = f"guess {guess}" if isinstance(guess, str) else "guess"
    window.until(lambda: window.ui.find(button))
    window.click(button)
    if button == "guess":
        window.type(str(guess))
    window.until(lambda: window.context.lesson.bookmark.pending is None)
    window.settle()


def marked(window):
    window.until(lambda: window.context.lesson.bookmark.marked)
    return window.context.lesson.bookmark.marked


def set_speed(window, speed):
    window.session.send(lambda driver: playing.set_speed(driver, speed))


def _change(window, name, value):
    setting = window.run.setup.declared[name]
    if setting.is_switch:
        window.click(name)
    elif setting.choices:
        window.click(name, f"menu {value}")
    else:
        window.enter(name, value)


def _act(window, name):
    """By its button; or by its key, where it has none, as at an exit."""
    if window.ui.find(f"act {name}"):
        window.click(f"act {name}")
    else:
        actions = window.run.world.actions
        window.press(actions[actions.number(name)].key)


def do_as_asked(window):
    page = window.context.lesson.page
    is_arm = page.action and window.run.world.one_step  # which has a key, and no button
    assert not page.point_at or window.ui.find(page.point_at) or is_arm, page.point_at
    for name, value in page.settings_left(window.run).items():
        _change(window, name, value)
    if page.until_best:
        is_best = partial(would_be_best, window.run, *page.until_best)
        values = map(window.run.world.settings[page.setting].at, np.linspace(0.02, 0.98, 13))
        _change(window, page.setting, next(v for v in values if is_best(**{page.setting: v})))
    if not page.until_steps:
        return
    if page.action:
        for _ in range(page.until_steps):
            _act(window, page.action)
    elif page.point_at == "Step":
        window.press(*"n" * page.until_steps)
    else:
        set_speed(window, math.inf)
        window.press("space")
    last = window.context.lesson.bookmark.last_step
    window.until(lambda: window.run.steps >= last or window.run.settled)


def play_page(window, *guesses):
    """A second guess is for the second try. Returns the mark, if the page asks anything."""
    page = window.context.lesson.page
    if page.ask_after or not page.ask:
        do_as_asked(window)
    if not page.ask:
        return None
    assert page.ask_after or window.run.check is None  # nothing exact shows before the guess
    for tries, guess in enumerate(guesses):
        if tries:
            assert page.hint in window.text() and not window.context.lesson.bookmark.marked
        predict(window, guess)
    assert window.context.lesson.bookmark.guess == guesses[-1], page.ask
    if not page.ask_after:
        do_as_asked(window)
    return marked(window)
