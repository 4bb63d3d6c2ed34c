"""Things that several tests do in the window."""

import pygame

from assets import FOLDER
from simulator import Run


def arrived(window):
    window.until(lambda: not window.context.expecting and not window.ui.find("Cancel"))


def script(world, steps, agent=None, **settings):
    run = Run(world, agent, **settings)
    run.train(steps)
    return run


LESSONS = sorted((FOLDER / "lessons").glob("*.toml"))


def drop(window, path):
    window.post(pygame.DROPFILE, file=str(path))
    window.settle()


def go_back(window, share=0.1):
    curve = next(
        hit_area.rect for hit_area in window.ui.hit_areas if hit_area.name.startswith("curve of")
    )
    window.click((curve.left + share * curve.width, curve.centery))
    arrived(window)
