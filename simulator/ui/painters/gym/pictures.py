"""A Gymnasium environment's own pictures, from a copy that only the main thread touches."""

import os
import warnings
from collections.abc import Callable, Hashable
from typing import Any, cast

import numpy as np
import pygame
from pygame import FRect, Surface

from simulator.ui.context import Context
from simulator.ui.toolkit.theme import BODY
from simulator.worlds.gym.origin import Env, Origin, message_of
from simulator.worlds.gym.play import Journal, Play
from simulator.worlds.gym.world import GymWorld

# `close()` calls `pygame.quit()`, and some environments close themselves when collected.
_never_closed: list[Env] = []


class Renderer:
    def __init__(self, world: GymWorld) -> None:
        self._origin: Origin = world.origin
        self.problem = world.no_pictures
        self._play: Play | None = None
        self._shown: Hashable = None
        self.picture = self._fitted = Surface((1, 1))
        self._fits = False

    def follow(self, journal: Journal) -> None:
        """Picture the end of an episode so far, stepping on from the last picture if it can."""

        def pose(play: Play) -> None:
            done = play.journal
            if done != (journal.seed, journal.frames[: len(done.frames)]):
                play.begin(journal.seed)
            for action in journal.frames[len(play.journal.frames) :]:
                play.frame(action)

        self._render(journal, pose)

    def put(self, observation: int, last_action: Any) -> None:
        """Picture any state of an environment that keeps it in `s`."""

        def pose(play: Play) -> None:
            assert play.env is not None
            vars(play.env.unwrapped).update(s=observation, lastaction=last_action)

        self._render((observation, last_action), pose)

    def _render(self, subject: Hashable, pose: Callable[[Play], None]) -> None:
        if self.problem or subject == self._shown:
            return
        try:
            play = self._play = self._play or self._clone()
            pose(play)
            assert play.env is not None
            pixels = np.asarray(play.env.render(), np.uint8)
            # surfarray's order is how most renderers hold their pixels, so nothing is copied twice.
            self.picture = pygame.surfarray.make_surface(pixels[:, :, :3].swapaxes(0, 1))
            self._fits = False
            self._shown = subject
        except Exception as error:  # its drawing is no reason to stop learning
            self.problem = f"drawing it failed ({message_of(error)})"

    def _clone(self) -> Play:
        # Many renderers call pygame.init(), which would open a sound device. Qscope is silent.
        os.environ["SDL_AUDIODRIVER"] = "dummy"
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            env = self._origin.build(drawing=True)
        _never_closed.append(env)
        play = Play(self._origin, env)
        play.begin(0)
        return play

    @property
    def aspect(self) -> float:
        return self.picture.width / self.picture.height

    def draw(self, context: Context, rect: FRect) -> FRect:
        """As large as fits, or else the reason why there is none. Returns the area used."""
        canvas, theme = context.canvas, context.theme
        if self.problem:
            canvas.box(rect, theme.background)
            text = f"No pictures of {self._origin.title}: {self.problem}."
            lines = canvas.wrap(text, BODY, rect.width - 40)
            for row, line in enumerate(lines):
                at = rect.centerx, rect.centery + 20 * (row - (len(lines) - 1) / 2)
                canvas.text(line, at, BODY, theme.dim, "centre")
            return rect
        area = FRect(self.picture.get_rect()).fit(rect)
        if self._fitted.size != (size := canvas.pixels(area).size):
            self._fitted, self._fits = Surface(size, 0, canvas.surface), False
        if not self._fits:
            pygame.transform.smoothscale(self.picture.convert(canvas.surface), size, self._fitted)
            self._fits = True
        canvas.paste(self._fitted, area.topleft)
        canvas.round_off(area, theme.panel)
        return area


def renderer_of(context: Context) -> Renderer:
    """One for each environment, however many runs are begun on it."""
    world, source = cast(GymWorld, context.run.world), context.run.source
    made_from = source.name, world.origin.options, source.origin, hash(source.text)
    return context.kept(lambda: Renderer(world), f"renderer {made_from}")
