"""`qscope check LESSON.toml`: every page's right answer."""

import math
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from simulator.cli.output import print_json
from simulator.common.errors import QscopeError
from simulator.common.shell import qscope_command
from simulator.common.words import brief, plural
from simulator.lessons.checking import check_lesson, code_in, lacks_steps, unreadable
from simulator.lessons.hand_in import checked_name, digest_of, seed_for
from simulator.lessons.lesson import Lesson, Page
from simulator.lessons.reading import read_lesson, with_its_files
from simulator.lessons.verdict import passing, tolerance
from simulator.lessons.walk import Walked, Walker
from simulator.lessons.writing import write_template
from simulator.session.snapshot import RunView


def lesson_from(file: Path, trust: bool) -> Lesson:
    lesson = read_lesson(file)
    if (code := code_in(lesson)) and not trust:
        raise QscopeError(
            f"{file.name} would run Python code: {', '.join(code)}. "
            "If you trust its maker, add --trust"
        )
    lesson = with_its_files(lesson)
    check_lesson(lesson, trust)
    return lesson


def write_lesson_template(file: Path, as_json: bool) -> None:
    write_template(file)
    if as_json:
        print_json({"file": str(file)})
    else:
        click.echo(f"Wrote {file}. Open it: {qscope_command(file)}")


def check_lesson_file(file: Path, student: str | None, trust: bool, as_json: bool) -> None:
    lesson = lesson_from(file, trust)
    seed = None if student is None else seed_for(checked_name(student))
    if not as_json:
        whose = "" if seed is None else f", for {student} (seed {seed})"
        click.secho(f"{lesson.title}: {plural(len(lesson.pages), 'page')}{whose}", bold=True)
    pages = []
    slips: dict[int, list[str]] = {}

    def note_slips(number: int, run: RunView) -> None:
        slips[number] = _unknown_names(run, lesson.pages[number])

    for walked in Walker(lesson).walk(seed, inspect=note_slips):
        remarks = [*_remarks(lesson, walked), *slips.get(walked.number, ())]
        pages.append(_fields(lesson, walked) | {"remarks": remarks})
        if not as_json:
            click.echo(_in_words(pages[-1]))
    if as_json:
        about = {"file": str(file), "title": lesson.title, "digest": digest_of(lesson)}
        print_json(about | {"student": student, "seed": seed, "pages": pages})
    elif lesson.assignment and seed is None:
        click.echo("\nEach student's runs have their own seed; --student NAME shows their answers.")
    if faulty := [each for each in pages if each["problem"]]:
        if not as_json:
            click.secho(f"\n{plural(len(faulty), 'page')} to mend:", bold=True)
            click.echo("\n".join(f"  Page {each['page']}: {each['problem']}" for each in faulty))
        sys.exit(1)


def _fields(lesson: Lesson, walked: Walked) -> dict[str, Any]:
    figure = walked.found and walked.found.value
    figure = figure if isinstance(figure, int | float) and math.isfinite(figure) else None
    return {
        "page": walked.number + 1,
        "question": walked.page.ask or None,
        "answer": walked.answer if isinstance(walked.answer, list) else figure,
        "passes": walked.found and passing(walked.page, walked.found, lesson.assignment),
        "figure": figure,
        "sentence": walked.found and walked.found.sentence,
        "problem": _problem(walked) or unreadable(walked.page, lesson.assignment) or None,
    }


def _problem(walked: Walked) -> str:
    if walked.found and walked.answer == []:
        return f"none of its choices is right. {walked.found.sentence}"
    return walked.problem


def _remarks(lesson: Lesson, walked: Walked) -> Iterator[str]:
    page, found, answer = walked.page, walked.found, walked.answer
    if lacks_steps(lesson, walked.number):
        yield "it asks about a run that has taken no steps; give until_steps"
    if found and isinstance(answer, float):
        margin = tolerance(page, answer, found.rounding, lesson.assignment)
        if margin < found.rounding:
            yield f"the window may round this by {brief(found.rounding)}, which is more than within"


def _unknown_names(run: RunView, page: Page) -> list[str]:
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
    from simulator.ui.panels.lesson.names import unknown_names_off_screen

    return [str(each) for each in unknown_names_off_screen(run, page)]


def _in_words(page: dict[str, Any]) -> str:
    lines = [f"\nPage {page['page']}. {page['question'] or 'No question.'}"]
    if page["problem"]:
        lines.append(f"Problem: {page['problem']}")
    elif isinstance(page["answer"], list):
        lines += [f"Answer: {' or '.join(page['answer'])}", page["sentence"]]
    elif page["passes"]:
        low, high = (brief(each, 6) for each in page["passes"])
        passes = "exactly" if low == high else f"{low} to {high} passes"
        lines += [f"Answer: {brief(page['answer'], 6)} ({passes})", page["sentence"]]
    else:
        lines.append(page["sentence"])
    lines += [f"Note: {each}" for each in page["remarks"]]
    return "\n  ".join(filter(None, lines))
