"""The card's last page: a lesson's score, or an assignment's answers and its hand-in file."""

from collections import Counter
from functools import partial
from pathlib import Path

import pygame
from pygame import FRect

from simulator.common.words import brief
from simulator.lessons.hand_in import SUFFIX
from simulator.lessons.homework import Homework
from simulator.lessons.scores import Outcome, outcome_of
from simulator.session.commands import messages
from simulator.ui.context import Context
from simulator.ui.dialogs.files import FileDialog
from simulator.ui.panels.lesson.guide import LessonGuide
from simulator.ui.panels.lesson.pen import Pen
from simulator.ui.toolkit.canvas import line_height
from simulator.ui.toolkit.screen import HitArea
from simulator.ui.toolkit.theme import LABEL, SMALL, STRONG, Colour

PADDING = 6


def as_typed(guess: float | str) -> str:
    return guess if isinstance(guess, str) else brief(guess, 10)


def draw_score(pen: Pen, guide: LessonGuide) -> None:
    theme, (right, asked) = pen.theme, guide.score
    outcomes = {number: outcome_of(guide.result(number)) for number in guide.questions}
    counts = Counter(outcomes.values())
    pen.write(f"You got {right} of {asked} right.", STRONG)
    pen.write(", ".join(f"{counts[each]} {each}" for each in Outcome if counts[each]) + ".")
    looks = {
        Outcome.FIRST_TRY: ("✓ first try", theme.reward),
        Outcome.SECOND_TRY: ("✓ second try", theme.old),
        Outcome.WRONG: ("✗ wrong", theme.error),
    }
    pen.aside("Click a question to go back to its page.")
    for number, outcome in outcomes.items():
        _draw_row(pen, guide, number, *looks.get(outcome, (outcome, theme.dim)))


def draw_review(context: Context, pen: Pen, guide: LessonGuide, homework: Homework) -> None:
    theme, asked = pen.theme, len(guide.questions)
    if guide.hand_in_problem:
        pen.write(f"{guide.hand_in_problem}. Your answers are still here.", colour=theme.error)
        pen.offer("Save elsewhere…", partial(_ask_where, context, guide, homework))
    elif homework.is_written:
        pen.write("✓ Your hand-in file is saved as", LABEL, theme.reward)
        path = Path(homework.written_to)
        pen.write(path.name, LABEL)
        pen.aside(f"in {path.parent}")
        pen.write("Now send that file to your lecturer. Qscope does not send it.")
        top = pen.cursor.top
        pen.offer("Save elsewhere…", partial(_ask_where, context, guide, homework), False)
        left = pen.cursor.left + pen.ui.button_width("Save elsewhere…") + 6
        button = FRect(left, top, pen.ui.button_width("Copy path"), 30)
        pen.ui.button("Copy path", button, partial(_copy, context, homework.written_to))
    elif homework.written_to:
        text = "You have changed an answer since the file was written. Finish again, and send it."
        pen.write(text, colour=theme.old)
    pen.write(f"You have answered {homework.answered} of {asked}.", STRONG)
    finishing = "" if homework.is_written else " Finish writes the file that you hand in."
    pen.aside(f"Click a question to go back to its page.{finishing}")
    for number in guide.questions:
        guess = guide.result(number).guess
        said = ("no answer", theme.old) if guess is None else (as_typed(guess), theme.text)
        _draw_row(pen, guide, number, *said)


def _ask_where(context: Context, guide: LessonGuide, homework: Homework) -> None:
    title = "Save the hand-in file"
    FileDialog(context, title, (SUFFIX,), guide.hand_in, homework.file_name).show()


def _copy(context: Context, path: str) -> None:
    pygame.scrap.put_text(path)
    context.command(messages.say, "Copied. Paste it where you are asked for the file.", 8)()


def _draw_row(pen: Pen, guide: LessonGuide, number: int, text: str, ink: Colour) -> None:
    canvas, theme, name = pen.canvas, pen.theme, f"page {number + 1}"
    cursor, ask, style = pen.cursor, guide.lesson.pages[number].ask, LABEL.sized(12.5)
    shown = canvas.shortened(text, style, cursor.width * 0.36)
    room = cursor.width - 46 - canvas.width(shown, style)
    height = len(canvas.wrap(ask, SMALL, room)) * line_height(SMALL) + 2 * PADDING
    row = FRect(cursor.topleft, (cursor.width, height))
    canvas.box(row, theme.raised if pen.ui.is_hot(name) else theme.control, 6)
    canvas.text(str(number + 1), (row.left + 14, row.centery), SMALL, theme.dim, "centre")
    canvas.text(shown, (row.right - 9, row.centery), style, ink, "right")
    canvas.paragraph(ask, (row.left + 28, row.top + PADDING), room, SMALL, theme.text)
    tip = "" if shown == text else f"Your answer: {text}"
    pen.ui.control(HitArea(name, row, tip, partial(guide.revisit, number)), 6)
    cursor.top += height + 4
