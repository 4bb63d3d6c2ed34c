"""Writing a lesson with the window open: starting one, adding pages, and following its saves."""

from functools import partial
from pathlib import Path

from simulator.common.errors import QscopeError
from simulator.lessons.lesson_file import LessonFile
from simulator.lessons.new_page import NewPage
from simulator.lessons.reading import SUFFIX, read_lesson, with_its_files
from simulator.lessons.writing import add_page, write_template
from simulator.session.commands import messages
from simulator.session.driver import Driver
from simulator.session.notices import Notice
from simulator.ui.context import Context
from simulator.ui.dialogs.files import FileDialog
from simulator.ui.painters import painter_of
from simulator.ui.painters.gridworld.painter import EDIT
from simulator.ui.panels.insets import InsetOptions
from simulator.ui.panels.lesson.card import LessonCard, open_lesson
from simulator.ui.panels.lesson.names import unknown_names
from simulator.ui.toolkit.widgets import Choice

ADD = "Add this set-up as a page"


def writing_choices(context: Context) -> list[Choice]:
    def ask_where(title: str, write: partial[None]) -> None:
        FileDialog(context, title, (SUFFIX,), write, f"my_lesson{SUFFIX}", replaces=False).show()

    start = partial(ask_where, "Start a new lesson", partial(_start, context))
    new = Choice("New lesson…", start, "Write a short lesson into a file for you to edit.")
    what = "this world, agent, seed, settings and view, with any race or Many runs"
    if (file := context.lesson_file) and file.takes_pages:
        tip = f"End {file.path.name} with a page of {what}."
        return [new, Choice(ADD, partial(_add, context, file.path), tip)]
    start = partial(ask_where, "Start a new lesson with this set-up", partial(_add, context))
    return [new, Choice(f"{ADD}…", start, f"Start a lesson with a page of {what}.")]


def _start(context: Context, path: Path) -> None:
    try:
        write_template(path)
    except QscopeError as error:
        context.command(messages.complain, str(error))()
        return
    if file := open_lesson(context, path):
        file.news = f"Wrote {path}. Edit it: each save is loaded here."


def _add(context: Context, path: Path) -> None:
    many, chart = context.snapshot.many_runs, context.kept(InsetOptions).chosen
    options, view = many.options if many else None, painter_of(context).view
    view = "" if view == EDIT else view  # the map was only being prepared
    try:
        page = NewPage(path.parent, context.run, options, view, chart)
        count = add_page(path, page.keys, page.files)
    except QscopeError as error:
        context.command(messages.complain, f"No page was added: {error}")()
        return
    if (card := _card_of_file(context)) and context.lesson_file and count > 1:
        file = _load_again(context, card, context.lesson_file, count - 1)
    else:  # the code of a lesson's only page is running already
        file = open_lesson(context, path, trust=count == 1, number=count - 1)
    if file:
        beside = f", with {' and '.join(page.files)} beside it" if page.files else ""
        file.news = f"Added page {count} to {path}{beside}. Write its text there, and save."


def _card_of_file(context: Context) -> LessonCard | None:
    card, file = context.lesson, context.lesson_file
    return card if isinstance(card, LessonCard) and file and card.lesson == file.lesson else None


def follow_lesson_file(context: Context) -> None:
    """Once a frame."""
    card, file = _card_of_file(context), context.lesson_file
    if not (card and file and context.settled) or (card.staging and not card.staging.over):
        return
    if file.news:  # setting a page up would have taken it down
        context.command(_show, Notice(file.news, seconds=30))()
        file.news = ""
    elif file.is_edited and card.on_page and file.checked_page != card.page:
        file.checked_page = card.page
        if error := next(unknown_names(context, card.page), None):
            file.has_mistake = True
            context.command(messages.complain, f"Page {card.number + 1} has {error}")()
    elif file.was_saved() and _load_again(context, card, file, card.number):
        context.command(messages.say, f"Loaded {file.path.name} again.", 5)()


def _show(driver: Driver, notice: Notice) -> None:
    driver.notices.show(notice)


def _load_again(
    context: Context, card: LessonCard, file: LessonFile, number: int
) -> LessonFile | None:
    try:
        lesson = with_its_files(read_lesson(file.path))
        card.revise(lesson, min(number, len(lesson.pages) - 1))
    except QscopeError as error:
        file.has_mistake, ending = True, "" if str(error).endswith("?") else "."
        kept = "The last good version goes on until this is mended"
        context.command(messages.complain, f"{error}{ending}\n{kept}")()
        return None
    if file.has_mistake:
        context.command(messages.dismiss)()
    context.lesson_file = LessonFile(file.path, lesson, file.is_edited or lesson != file.lesson)
    return context.lesson_file
