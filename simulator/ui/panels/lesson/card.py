"""A lesson's card: read, predict, try, and see."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from pygame import FRect

from simulator.common.errors import QscopeError
from simulator.common.settings import Values
from simulator.lessons.bookmark import Bookmark, Marked, drop
from simulator.lessons.lesson import read_lesson, with_its_files
from simulator.session.commands import messages
from simulator.ui.context import Context
from simulator.ui.context.quiz import draw_guess_field
from simulator.ui.panels.lesson.guide import LessonGuide
from simulator.ui.toolkit.canvas import inset
from simulator.ui.toolkit.theme import BODY, HEADING, LABEL, STRONG, Colour, Style


def open_lesson(context: Context, path: Path, trust: bool = False) -> None:
    try:
        _show(context, Bookmark(with_its_files(read_lesson(path)), 0), None, trust)
    except QscopeError as error:
        context.command(messages.complain, str(error))()


def take_up_lesson(context: Context) -> None:
    """Show the page that the run on the stage is on, as when it has come from a file."""
    run = context.snapshot.run
    card = context.lesson if isinstance(context.lesson, LessonCard) else None
    if run is None or run.lesson is None or not context.settled:
        return
    # A card that has just been opened is not replaced by the bookmark that the run had before.
    if card and (run.lesson is card.carried or (card.carried is None and not card.staging)):
        return
    try:
        bookmark = Bookmark.from_json(run.lesson)
        if card and card.bookmark.lesson == bookmark.lesson:
            card.see(bookmark, run.lesson)
        elif not (card and card.staging and not card.staging.over):
            _show(context, bookmark, run.lesson, trust=False)
    except QscopeError as error:
        context.command(drop, f"The run is whole, but its lesson cannot be opened: {error}")()
    context.refresh()  # so that no answer shows, even for a frame


def _show(context: Context, bookmark: Bookmark, carried: Values | None, trust: bool) -> None:
    card = LessonCard(context, bookmark, carried)
    if trust or not card.untrusted:
        card.begin()
    context.lesson, context.ui.stale = card, True


class LessonCard(LessonGuide):
    def draw(self, context: Context, rect: FRect) -> None:
        ui, canvas, theme, bookmark = context.ui, context.canvas, context.theme, self.bookmark
        ui.card(rect)
        canvas.outline(rect, theme.accent, 1, 10)
        count = f"{self.number + 1} of {len(bookmark.lesson.pages)}"
        title = canvas.shortened(bookmark.lesson.title, STRONG, rect.width - 112)
        canvas.text(title, (rect.left + 16, rect.top + 23), STRONG, theme.accent)
        canvas.text(count, (rect.right - 42, rect.top + 23), HEADING, theme.dim, "right")
        ui.cross("close lesson", (rect.right - 22, rect.top + 23), self.close)

        done = self.on_page and bookmark.done
        name = f"lesson {self.number} {done} {self.hides_answers} {self.on_page}"
        with ui.scrolling(name, inset(rect, 0, 44, 0, 52)) as cursor:
            (self._draw_page if self.on_page else self._draw_obstacle)(cursor)
        if self.untrusted:
            return
        last = self.number == len(bookmark.lesson.pages) - 1
        label = "Skip" if not done else "Finish" if last else "Next"
        button = FRect(rect.right - 100, rect.bottom - 44, 86, 32)
        turn = partial(self.turn_to, self.number + 1)
        ui.button(label, button, turn, "Or press Enter." * done, primary=done, name="next page")
        if done and (hit_area := ui.find("next page")):
            hit_area.invites = lambda typed: typed == "\r"
        ui.button("Start over", FRect(rect.left + 14, button.top, 96, 32), partial(self.turn_to, 0))

    def _draw_page(self, cursor: FRect) -> None:
        page, bookmark, theme = self.page, self.bookmark, self._context.theme
        if not bookmark.marked:
            self._write(cursor, page.text)
        self._write(cursor, page.ask, LABEL)
        if self.hides_answers:
            self._draw_guess(cursor)
        elif bookmark.marked:
            self._draw_mark(cursor, bookmark.marked)
        elif page.ask:
            self._draw_trying(cursor)
        if page.many_runs and not (self.hides_answers or self.shows_figure):
            self._offer(cursor, "Show this page's figure", self.show_figure, not bookmark.done)
        if bookmark.changed:
            text = f"You {bookmark.changed}. The mark allows for that; the page's words do not."
            self._write(cursor, text, colour=theme.old)
            self._offer(cursor, "Redo this page", self.redo_page, primary=False)
        if bookmark.marked and bookmark.marked.right is not None:
            self._write(cursor, page.explain)

    def _draw_obstacle(self, cursor: FRect) -> None:
        """Why the page is not showing, and the way on."""
        if self.untrusted:
            code = " and ".join(self.untrusted)
            self._write(cursor, f"This lesson would run Python code: {code}.")
            self._write(cursor, "The code can do anything that you can. Do you trust its maker?")
            self._offer(cursor, "Trust and go on", self.trust)
        elif self.problem:
            text = f"This page cannot be set up: {self.problem}."
            self._write(cursor, text, colour=self._context.theme.error)
        elif self.staging or not (self.away or self.bookmark.ready):
            self._write(cursor, "Setting up the run that this page describes…")
            self._draw_progress(cursor, self.staging.share if self.staging else 0)
        else:
            self._write(cursor, "The run on the stage is not the one that this page describes.")
            self._offer(cursor, "Back to the lesson", self.go_back)

    def _offer(
        self, cursor: FRect, label: str, click: Callable[[], None], primary: bool = True
    ) -> None:
        ui = self._context.ui
        button = FRect(cursor.topleft, (ui.button_width(label), 30))
        ui.button(label, button, click, primary=primary)
        cursor.top += 38

    def _write(
        self, cursor: FRect, text: str, style: Style = BODY, colour: Colour | None = None
    ) -> None:
        if text:
            canvas, style = self._context.canvas, style.sized(14.5 if cursor.width > 320 else 13.5)
            cursor.top += canvas.paragraph(text, cursor.topleft, cursor.width, style, colour) + 8

    def _draw_guess(self, cursor: FRect) -> None:
        ui, page = self._context.ui, self.page
        actions = [each.name for each in self._context.run.world.actions]
        labels = actions if page.asks_for_action else page.choices
        left = cursor.left
        for label in labels:
            width = min(ui.button_width(label), cursor.width)
            if left + width > cursor.right:
                left, cursor.top = cursor.left, cursor.top + 36
            guess = partial(self.predict, label)
            ui.button(label, FRect(left, cursor.top, width, 30), guess, name=f"guess {label}")
            left += width + 6
        if not labels:
            box, tip = FRect(cursor.topleft, (170, 30)), "Type a number, and press Enter."
            draw_guess_field(ui, "guess", box, self.predict, tip, "Your prediction", BODY)
        cursor.top += 36

    def _draw_trying(self, cursor: FRect) -> None:
        context, page = self._context, self.page
        self._write(cursor, page.then, LABEL, context.theme.old)
        if page.until_steps > 1:
            taken = context.run.steps - self.bookmark.first_step
            self._draw_progress(cursor, taken / page.until_steps)
        elif figure := self.figure:
            learned = sum(each.runs + each.failed for each in figure.series)
            self._draw_progress(cursor, learned / len(figure.series) / figure.options.runs)

    def _draw_progress(self, cursor: FRect, share: float) -> None:
        self._context.ui.progress(FRect(cursor.topleft, (cursor.width, 5)), min(max(share, 0), 1))
        cursor.top += 12

    def _draw_mark(self, cursor: FRect, marked: Marked) -> None:
        theme = self._context.theme
        opening = {True: "✓ Right. ", False: "✗ Not quite. ", None: ""}[marked.right]
        colour = theme.reward if marked.right else theme.error
        self._write(cursor, opening + marked.text, LABEL, colour)
