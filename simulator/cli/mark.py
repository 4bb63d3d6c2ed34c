"""`qscope mark`: a folder of hand-ins as a gradebook."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any

import click

from simulator.cli.check_lesson import lesson_from
from simulator.cli.options import jobs_option, json_option, lesson_trust_option
from simulator.cli.output import print_json, print_table, warn
from simulator.common.errors import QscopeError
from simulator.common.files import (
    check_writable,
    diverted_note,
    diverting_if_in_use,
    keep_earlier,
    kept_note,
)
from simulator.common.words import plural
from simulator.lessons import gradebook
from simulator.lessons.marking import Status, mark_class
from simulator.lessons.marking_files import collect

MOST_SHOWN = 20  # of the rows that need a look


@click.command()
@click.argument("file", metavar="LESSON.toml", type=click.Path(path_type=Path))
@click.argument("folder", metavar="FOLDER|ZIP", type=click.Path(path_type=Path))
@click.option(
    "--out",
    metavar="FILE.csv",
    default="marks.csv",
    type=click.Path(path_type=Path),
    help="Default: marks.csv. If it exists, a copy of it is kept beside it.",
)
@jobs_option
@lesson_trust_option
@json_option
def mark(file: Path, folder: Path, out: Path, jobs: int | None, trust: bool, as_json: bool) -> None:
    """Mark an assignment's hand-ins, and write a gradebook.

    Each student's runs are replayed to find their right answers. A file that cannot be marked
    gets a row that says why. The questions most often missed go in FILE.missed.csv, and each
    answer beside the right one in FILE.answers.csv.
    """
    if out.suffix.lower() != ".csv":
        raise QscopeError(f"the gradebook is a CSV file, so --out must end in .csv, unlike {out}")
    if file.is_dir():
        raise QscopeError(f"{file} is a folder; give the lesson first, and then the hand-ins")
    lesson = lesson_from(file, trust)
    if not lesson.assignment:
        raise QscopeError(f"{file.name} has no hand-ins, as it does not say assignment = true")
    check_writable(out)
    rows = mark_class(lesson, collect(folder, partial(_is_own, file, out)), _with_bar, jobs)
    if not rows:
        raise QscopeError(f"there are no files in {folder}")
    table, missed = gradebook.records(lesson, rows), gradebook.most_missed(lesson, rows)
    answers, paths = gradebook.answers(lesson, rows), gradebook.paths_of(out)
    with diverting_if_in_use() as diverted:
        kept, *_ = map(keep_earlier, paths)
        gradebook.write_gradebook(out, table, missed, answers)
    if diverted:
        warn(diverted_note(diverted))
    kept = None if out in diverted else kept
    out, missed_out, answers_out = (diverted.get(each, each) for each in paths)
    if as_json:
        files: dict[str, Any] = {
            "out": str(out),
            "missed_out": str(missed_out),
            "answers_out": str(answers_out),
        }
        files |= {"earlier": kept and str(kept)}
        about = {"title": lesson.title, "out_of": len(missed), "rows": table}
        about["missed"] = [each._asdict() for each in missed]
        print_json(files | about | {"answers": [each._asdict() for each in answers]})
    else:
        _print_summary(lesson.title, table, missed)
        click.echo(f"\nWrote {out}, {missed_out} and {answers_out}.{kept_note(kept)}")


def _is_own(lesson: Path, out: Path, path: Path) -> bool:
    """The lesson and earlier gradebooks may lie among the hand-ins."""
    ours = rf"{re.escape(out.stem)}(\.missed|\.answers)?(\.(earlier|new)-\d+)?\.(?i:csv)"
    if re.fullmatch(ours, path.name):
        return path.parent.samefile(out.parent)
    return path.name == lesson.name and path.parent.samefile(lesson.parent)


def _with_bar(walks: Iterable[Any], total: int) -> Iterable[Any]:
    from tqdm import tqdm

    return tqdm(walks, "Replaying", total, leave=False, unit=" students", disable=None, miniters=1)


def _print_summary(title: str, table: list[dict[str, Any]], missed: list[gradebook.Missed]) -> None:
    totals = [each["total"] for each in table if each["total"] is not None]
    mean = f", mean {sum(totals) / len(totals):.1f} out of {len(missed)}" if totals else ""
    click.secho(f"{title}: {plural(len(totals), 'student')} marked{mean}.", bold=True)
    if totals and missed:
        click.echo()
        rows = [[str(q.page), f"{q.missed} of {q.students}", q.question] for q in missed]
        print_table(["page", "missed by", "question"], rows, range(2))
    if odd := [each for each in table if each["status"] != Status.MARKED]:
        counts = Counter(each["status"] for each in odd)
        click.echo(f"\nTo look at: {', '.join(f'{n} {name}' for name, n in counts.items())}.")
        for each in sorted(odd, key=lambda each: each["status"] == Status.FOREIGN)[:MOST_SHOWN]:
            who = f" ({each['student']})" if each["student"] else ""
            click.echo(f"  {each['status']}: {each['file']}{who}: {each['note']}")
        if len(odd) > MOST_SHOWN:
            click.echo(f"  … and {len(odd) - MOST_SHOWN:,} more in the gradebook")
