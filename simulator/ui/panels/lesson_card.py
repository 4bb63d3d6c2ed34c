"""A lesson under way: read, predict, try, and see."""

from concurrent.futures import Future
from functools import partial
from pathlib import Path
from typing import Any

from pygame import FRect

from simulator.errors import QscopeError
from simulator.lessons import progress
from simulator.lessons.lesson import Lesson, Page, check_lesson, read_lesson
from simulator.live import opening
from simulator.live.driver import Driver
from simulator.ui.canvas import inset
from simulator.ui.context import Context
from simulator.ui.panels.insets import InsetOptions
from simulator.ui.panels.sidebar import unfold
from simulator.ui.panels.stage import painter_of
from simulator.ui.quiz import GUESS, begins_a_number
from simulator.ui.theme import BODY, HEADING, LABEL, STRONG, Colour, Style


def open_lesson(context: Context, path: Path) -> None:
    try:
        lesson = read_lesson(path)
        check_lesson(lesson)
    except QscopeError as error:
        context.command(Driver.fail, str(error), False)()
    else:
        context.lesson = LessonCard(context, lesson)


class LessonCard:
    def __init__(self, context: Context, lesson: Lesson) -> None:
        self._context, self.lesson = context, lesson
        self._world = ""  # the name of the one that the page was set up in
        self._turn_to(0)

    @property
    def page(self) -> Page:
        return self.lesson.pages[self.number]

    @property
    def panel(self) -> str:
        return self.page.panel

    @property
    def hides_answers(self) -> bool:
        return bool(self.page.ask) and self.guess is None and not self._strayed

    @property
    def points_at(self) -> str:
        return "" if self.hides_answers or self._marking or self._strayed else self.page.point_at

    @property
    def _strayed(self) -> bool:
        return self._arranged and self._context.run.setup.world_name != self._world

    def _turn_to(self, number: int) -> None:
        if number == len(self.lesson.pages):
            self._close()
            return
        self.number, self._arranged, self._invited = number, False, False
        self.guess: Any = None
        self._from_step: int | None = None
        self._marking: Future[progress.Marked] | None = None
        self._problem = ""
        self._context.command(progress.stage, self.page)()

    def _close(self) -> None:
        self._context.lesson = None

    def update(self) -> None:
        """Once a frame, before anything is drawn."""
        context, page = self._context, self.page
        if not context.settled or self._marking or self._problem:
            return
        if not self._arranged:
            self._arranged = context.ui.stale = True
            self._world = context.run.setup.world_name
            painter_of(context).view = page.view
            context.kept(InsetOptions).chosen = page.panel
            unfold(context, page.point_at.removesuffix(" value"))
        elif self._strayed:
            return
        elif not self._invited and (box := context.ui.find("guess")) and box.click:
            self._invited = True
            box.click()
        if not page.ask or self.guess is None:
            return
        if page.place and context.run.step and self._from_step is None:
            context.aimed(Driver.place, page.place)()  # it was moved before the prediction
            return
        run = context.snapshot.run
        assert run is not None
        try:
            ready = progress.is_set(page, run)
        except QscopeError as error:
            self._problem, context.ui.stale = f"This page cannot go on here: {error}.", True
            return
        if not ready or self._from_step is None or run.steps < self._from_step:
            self._from_step = run.steps
        if progress.took_another_step(page, run, self._from_step):
            context.aimed(progress.take_back, page, self._from_step)()
        elif ready and (run.settled or run.steps >= self._from_step + page.until_steps):
            context.command(Driver.pause)()
            self._marking = context.in_background(partial(progress.mark, page, run, self.guess))

    def draw(self, context: Context, rect: FRect) -> None:
        ui, canvas, theme, page = context.ui, context.canvas, context.theme, self.page
        ui.card(rect)
        canvas.outline(rect, theme.accent, 1, 10)
        count = f"{self.number + 1} of {len(self.lesson.pages)}"
        title = canvas.shortened(self.lesson.title, STRONG, rect.width - 112)
        canvas.text(title, (rect.left + 16, rect.top + 23), STRONG, theme.accent)
        canvas.text(count, (rect.right - 42, rect.top + 23), HEADING, theme.dim, "right")
        ui.cross("close lesson", (rect.right - 22, rect.top + 23), self._close)

        if self._strayed:
            self._draw_way_back(inset(rect, 16, 48, 16, 12))
            return
        done = not page.ask or bool(self._marking and self._marking.done())
        with ui.scrolling(
            f"lesson {self.number} {done} {self.hides_answers}", inset(rect, 0, 44, 0, 52)
        ) as cursor:
            if not (done and page.ask):
                self._write(cursor, page.text)
            self._write(cursor, page.ask, LABEL)
            if self.hides_answers:
                self._draw_guess(cursor)
            elif not done:
                self._draw_trying(cursor)
            elif self._marking:
                self._draw_mark(cursor, self._marking)
        last = self.number == len(self.lesson.pages) - 1
        label = "Skip" if not done else "Finish" if last else "Next"
        button = FRect(rect.right - 100, rect.bottom - 44, 86, 32)
        turn = partial(self._turn_to, self.number + 1)
        ui.button(label, button, turn, "Or press Enter." * done, primary=done, name="next page")
        if done and (spot := ui.find("next page")):
            spot.invites = lambda typed: typed == "\r"
        ui.button(
            "Start over", FRect(rect.left + 14, button.top, 96, 32), partial(self._turn_to, 0)
        )

    def _draw_way_back(self, cursor: FRect) -> None:
        self._write(cursor, "This lesson is set in another world, and waits for you there.")
        go_back = self._context.command(opening.switch_world, self._world)
        self._context.ui.button(
            "Back to the lesson", FRect(cursor.topleft, (160, 32)), go_back, primary=True
        )

    def _write(
        self, cursor: FRect, text: str, style: Style = BODY, colour: Colour | None = None
    ) -> None:
        if text:
            cursor.top += (
                self._context.canvas.paragraph(
                    text,
                    cursor.topleft,
                    cursor.width,
                    style.sized(14.5 if cursor.width > 320 else 13.5),
                    colour,
                )
                + 8
            )

    def _draw_guess(self, cursor: FRect) -> None:
        ui, page = self._context.ui, self.page
        by_action = page.answer[0] == "best_actions"
        labels = (
            [each.name for each in self._context.run.world.actions] if by_action else page.choices
        )
        left = cursor.left
        for label in labels:
            width = min(ui.button_width(label), cursor.width)
            if left + width > cursor.right:
                left, cursor.top = cursor.left, cursor.top + 36
            guess = partial(setattr, self, "guess", label)
            ui.button(label, FRect(left, cursor.top, width, 30), guess, name=f"guess {label}")
            left += width + 6
        if not labels:
            box, tip = FRect(cursor.topleft, (170, 30)), "Type a number, and press Enter."
            ui.field(
                "guess",
                box,
                "",
                lambda text: setattr(self, "guess", GUESS.parse(text)),
                tip,
                BODY,
                "left",
                "Your prediction",
                begins_a_number,
            )
        cursor.top += 36

    def _draw_trying(self, cursor: FRect) -> None:
        context, page = self._context, self.page
        self._write(cursor, self._problem, colour=context.theme.error)
        self._write(cursor, page.then, LABEL, context.theme.old)
        if page.until_steps > 1 and self._from_step is not None:
            done = (context.run.steps - self._from_step) / page.until_steps
            context.ui.progress(FRect(cursor.topleft, (cursor.width, 5)), max(done, 0))
            cursor.top += 12

    def _draw_mark(self, cursor: FRect, marking: "Future[progress.Marked]") -> None:
        theme = self._context.theme
        if error := marking.exception():
            self._write(cursor, f"This could not be checked: {error}.", colour=theme.error)
            return
        right, text = marking.result()
        self._write(
            cursor,
            f"{'✓ Right.' if right else '✗ Not quite.'} {text}",
            LABEL,
            theme.reward if right else theme.error,
        )
        self._write(cursor, self.page.explain)
