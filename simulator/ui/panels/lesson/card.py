"""A lesson's card: read, predict, try, and see."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from pygame import FRect

from simulator.common.errors import QscopeError
from simulator.common.settings import Values
from simulator.common.words import plural
from simulator.lessons.bookmark import Bookmark, Marked, drop
from simulator.lessons.hand_in import identity
from simulator.lessons.homework import Homework
from simulator.lessons.lesson_file import LessonFile
from simulator.lessons.reading import read_lesson, with_its_files
from simulator.lessons.results import becomes_final, is_lost_by_skipping
from simulator.session.commands import messages
from simulator.ui.context import Context
from simulator.ui.context.quiz import draw_guess_field
from simulator.ui.panels.lesson.guide import LessonGuide
from simulator.ui.panels.lesson.pen import Pen
from simulator.ui.panels.lesson.summary import as_typed, draw_review, draw_score
from simulator.ui.toolkit.canvas import inset
from simulator.ui.toolkit.scripts import can_draw
from simulator.ui.toolkit.theme import BODY, HEADING, LABEL, SMALL, STRONG


def open_lesson(
    context: Context, path: Path, trust: bool = False, number: int = 0
) -> LessonFile | None:
    try:
        lesson = with_its_files(read_lesson(path))
        _show(context, Bookmark(lesson, number), None, trust)
    except QscopeError as error:
        context.command(messages.complain, str(error))()
        return None
    context.lesson_file = LessonFile(path, lesson)
    return context.lesson_file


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
        is_same = card and identity(card.bookmark.student) == identity(bookmark.student)
        if card and is_same and card.lesson == bookmark.lesson:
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
    _is_typed = False  # an answer is in the box, but has not been given yet

    def update(self) -> None:
        super().update()
        ui = self._context.ui
        box, typing = ui.find("guess"), ui.typing
        is_typed = bool(box and typing and typing.text and typing.rect.colliderect(box.rect))
        ui.stale |= is_typed != self._is_typed
        self._is_typed = is_typed

    def draw(self, context: Context, rect: FRect) -> None:
        with context.ui.single_clicks():
            self._draw_card(context, rect)

    def _draw_card(self, context: Context, rect: FRect) -> None:
        ui, canvas, theme, homework = context.ui, context.canvas, context.theme, self.homework
        ui.card(rect)
        canvas.outline(rect, theme.accent, 1, 10)
        count = f"{self.number + 1} of {len(self.lesson.pages)}"
        count = "" if self.reviewing or self.needs_name else count
        title = canvas.shortened(self.lesson.title, STRONG, rect.width - (112 if count else 56))
        canvas.text(title, (rect.left + 16, rect.top + 23), STRONG, theme.accent)
        canvas.text(count, (rect.right - 42, rect.top + 23), HEADING, theme.dim, "right")
        ui.cross("close lesson", (rect.right - 22, rect.top + 23), self.ask_to_close)
        if homework:
            whose = canvas.shortened(f"Assignment of {homework.student}", SMALL, rect.width - 32)
            canvas.text(whose, (rect.left + 16, rect.top + 43), SMALL, theme.dim)

        bookmark = self.bookmark
        state = self.on_page, bookmark.done, self.is_asking, bookmark.missed, self.reviewing
        written = homework and homework.is_written, self.hand_in_problem
        body = inset(rect, 0, 58 if homework else 44, 0, 52)
        with ui.scrolling(f"lesson {self.number} {state} {written}", body) as cursor:
            self._draw_body(Pen(context, cursor))
        if not self.untrusted:
            self._draw_buttons(FRect(rect.left + 14, rect.bottom - 44, rect.width - 28, 32))

    def _draw_body(self, pen: Pen) -> None:
        homework = self.homework
        pen.write(homework.problem if homework else "", colour=pen.theme.error)
        if homework and not (homework.answered or self.number):
            pen.write(_other_version(homework), colour=pen.theme.old)
        if homework and homework.is_outdated and not self.reviewing:
            text = "Your hand-in file is out of date. Press Review, then Finish."
            pen.write(text, colour=pen.theme.old)
        if self.needs_name and not (self.untrusted or self.problem):
            self._draw_naming(pen)
        elif self.reviewing and homework:
            draw_review(self._context, pen, self, homework)
        elif self.reviewing:
            draw_score(pen, self)
        elif self.on_page:
            self._draw_page(pen)
        else:
            self._draw_obstacle(pen)

    def _draw_buttons(self, row: FRect) -> None:
        ui, homework = self._context.ui, self.homework
        left, right = FRect(row.topleft, (96, 32)), inset(row, row.width - 86, 0, 0, 0)
        middle = FRect(left.right + 6, row.top, 80, 32)
        if self.needs_name:
            label = "Carry on" if self.named and self.named.results else "Start"
            self._draw_way_on(label, "Start", right, self._start, bool(self.named))
            return
        if not homework:
            ui.button("Start over", left, self.start_over)
        elif not self.reviewing:
            ui.button("Review", left, self.finish, "See all your answers, and finish.")
        else:
            back = partial(self.revisit, self.number)
            ui.button("Back", left, back, "To the page you were on.", name="leave review")
        if self.reviewing and homework and not homework.is_written:
            tip = "Write the file that you hand in."
            ui.button("Finish", right, self.hand_in, tip, primary=True)
        elif self.reviewing:
            ui.button("Close", right, self.close, primary=True)
        else:
            if self.number:
                back = partial(self.turn_to, self.number - 1)
                ui.button("Previous", middle, back, "To the page before.", name="previous page")
            if not self._is_typed:  # then the way on is OK
                self._draw_next(right)

    def _draw_next(self, rect: FRect) -> None:
        done, last = self.on_page and self.bookmark.done, self.number == len(self.lesson.pages) - 1
        answered = self.homework and self.result(self.number).guess is not None
        label = "Finish" if last and not self.homework else "Next"
        label = label if done or answered or self.is_forfeited else "Skip"
        self._draw_way_on(label, "next page", rect, partial(self.turn_to, self.number + 1), done)

    def _draw_way_on(
        self, label: str, name: str, rect: FRect, go_on: Callable[[], None], is_due: bool
    ) -> None:
        ui = self._context.ui
        ui.button(label, rect, go_on, "Or press Enter." * is_due, primary=is_due, name=name)
        if is_due and (hit_area := ui.find(name)):
            hit_area.invites = lambda typed: typed == "\r"

    def _start(self) -> None:
        self._invited = False  # with no name yet, the box takes the keyboard again
        self.sign_in()

    def _draw_naming(self, pen: Pen) -> None:
        ui, named, cursor = pen.ui, self.named, pen.cursor
        pen.write(
            "This is an assignment. Type your name or student number, as your lecturer asks, and "
            "press Start."
        )
        student, box = named.student if named else "", FRect(cursor.topleft, (cursor.width, 32))
        tip = "Click to change it." * bool(named)
        ui.field("student", box, student, self.name, tip, BODY, "left", "Your name or number")
        if not (self._invited or student) and self._context.settled:
            self._invited = True
            ui.type_into(box, "", self.name)
        cursor.top += 42
        if named:
            if not can_draw(student, BODY.face):
                pen.aside("This computer cannot draw some of these letters, but they are kept.")
            pen.write(named.problem, colour=pen.theme.error)
            pen.write(_other_version(named), colour=pen.theme.old)
            if named.results:
                pen.write(f"You have answered {named.answered} of {len(self.questions)} so far.")
        pen.aside(
            "Check the spelling: your runs are seeded from it, so your numbers are your own. No "
            "marks or exact values are shown. To carry on later, open this lesson on this "
            "computer and type the same name."
        )

    def _draw_page(self, pen: Pen) -> None:
        page, bookmark, theme = self.page, self.bookmark, pen.theme
        marked = None if self.withholds else bookmark.marked
        retrying = bookmark.missed is not None and bookmark.guess is None
        if not (marked or retrying):
            pen.write(page.text)
        if self.is_asking or self.is_forfeited or bookmark.guess is not None:
            pen.write(page.ask, LABEL)
        if self.is_asking and bookmark.pending is not None:
            pen.write("Checking your answer…", colour=theme.dim)
        elif self.is_asking:
            self._draw_asking(pen)
        elif self.is_forfeited:
            text = "This prediction was skipped, and a later page has shown its run."
            pen.write(f"{text} It can no longer be answered.", colour=theme.old)
        elif marked:
            self._draw_mark(pen, marked)
        elif page.ask:
            self._draw_trying(pen)
        if retrying:
            pen.aside(page.text)
        if page.many_runs and not (self.awaits_prediction or self.shows_figure):
            pen.offer("Show this page's figure", self.show_figure, not bookmark.done)
        if bookmark.changed:
            usual = "The mark allows for that; the page's words do not."
            rule = "The question is about the run without that." if self.withholds else usual
            pen.write(f"You {bookmark.changed}. {rule}", colour=theme.old)
            pen.offer("Redo this page", self.redo_page, primary=self.withholds)
        if marked and marked.right is not None:
            pen.write(page.explain)

    def _draw_obstacle(self, pen: Pen) -> None:
        """Why the page is not showing, and the way on."""
        if self.untrusted:
            pen.write(f"This lesson would run Python code: {' and '.join(self.untrusted)}.")
            pen.write("The code can do anything that you can. Do you trust its maker?")
            pen.offer("Trust and go on", self.trust)
        elif self.problem:
            pen.write(f"This page cannot be set up: {self.problem}.", colour=pen.theme.error)
        elif self.staging or not (self.away or self.bookmark.ready):
            pen.write("Setting up the run that this page describes…")
            pen.progress(self.staging.share if self.staging else 0)
        else:
            pen.write("The run on the stage is not the one that this page describes.")
            pen.offer("Back to the lesson", self.go_back)

    def _draw_asking(self, pen: Pen) -> None:
        page, missed, earlier = self.page, self.bookmark.missed, self.result(self.number).guess
        if missed is not None:
            tried = "that one" if isinstance(missed, str) else as_typed(missed)
            pen.write(f"✗ Not {tried}. Try once more.", LABEL, pen.theme.error)
        if page.hint and (missed is not None or self.withholds):
            pen.write(f"Hint: {page.hint}", colour=pen.theme.old)
        actions = [each.name for each in self._context.run.world.actions]
        if labels := actions if page.asks_for_action else page.labels:
            pen.options(list(labels), self.predict, missed)
        else:
            box, tip = FRect(pen.cursor.topleft, (170, 30)), "Type a number, and press Enter."
            prompt = "Your prediction" if becomes_final(page) else "Your answer"
            draw_guess_field(pen.ui, "guess", box, self.predict, tip, prompt, BODY)
            pen.confirm("guess", FRect(box.right + 8, box.top, 52, 30))
            pen.cursor.top += 38
        if self.withholds and earlier is not None:
            pen.aside(f"Your answer stays {_quoted(earlier)} until you give another.")
        elif self.withholds and becomes_final(page):
            when = "you give it" if page.many_runs else "the run has begun"
            is_lost = is_lost_by_skipping(self.lesson, self.number)
            skipping = " If you skip it, you cannot answer it later." * is_lost
            pen.aside(f"This is a prediction, so it is final once {when}.{skipping}")

    def _draw_trying(self, pen: Pen) -> None:
        context, page, bookmark = self._context, self.page, self.bookmark
        if self.withholds and bookmark.guess is not None:
            pen.write(f"Your answer: {as_typed(bookmark.guess)}", LABEL, pen.theme.accent)
            if self.result(self.number).final:
                pen.aside("It is final, since you have seen the run.")
            else:
                pen.offer("Change answer", self.change_answer, primary=False)
        if bookmark.done:
            return
        pen.write(page.then, LABEL, pen.theme.old)
        if page.until_steps > 1:
            pen.progress((context.run.steps - bookmark.first_step) / page.until_steps)
        elif figure := self.figure:
            learned = sum(each.runs + each.failed for each in figure.series)
            pen.progress(learned / len(figure.series) / figure.options.runs)
        if bookmark.guess is None:
            pen.aside("The question comes afterwards.")

    def _draw_mark(self, pen: Pen, marked: Marked) -> None:
        right = "✓ Right. " if self.bookmark.missed is None else "✓ Right, on the second try. "
        opening = {True: right, False: "✗ Not quite. ", None: ""}[marked.right]
        colour = pen.theme.reward if marked.right else pen.theme.error
        pen.write(opening + marked.text, LABEL, colour)


def _other_version(homework: Homework) -> str:
    if not (count := homework.answered_in_other_version):
        return ""
    return (
        f"You gave {plural(count, 'answer')} to another version of this assignment. This one asks "
        "something different, so it starts afresh. The other file still opens with your answers."
    )


def _quoted(guess: float | str) -> str:
    return f"“{guess}”" if isinstance(guess, str) else as_typed(guess)
