"""`qscope export`: a saved run as a table, a figure or a film."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import click

from simulator.analysis.axis import AXES
from simulator.cli.options import json_option, trust_option
from simulator.cli.output import print_json
from simulator.common.errors import QscopeError
from simulator.common.files import (
    check_writable,
    diverted_note,
    diverting_if_in_use,
    keep_earlier,
    kept_note,
)
from simulator.export.kinds import (
    FIGURE,
    TABLE,
    Kind,
    Report,
    Writer,
    check_applies,
    kind_for,
)
from simulator.export.subject import Subject
from simulator.run.experiment import read_experiment


@click.command()
@click.argument("file", metavar="RUN.qscope", type=click.Path(path_type=Path))
@click.argument("out", metavar="OUT.(csv|png|svg|gif)", type=click.Path(path_type=Path))
@click.option("--what", metavar="KIND", help="Default: the first listed for the suffix.")
@click.option("--axis", type=click.Choice(AXES), help="Of the learning curve. Default: steps.")
@click.option("--progress", is_flag=True, hidden=True)  # for the window, which reads the lines
# The window exports the step that is on its screen, and has asked before replacing a file.
@click.option("--from-window", is_flag=True, hidden=True)
@trust_option
@json_option
def export(
    file: Path,
    out: Path,
    what: str | None,
    axis: str | None,
    progress: bool,
    from_window: bool,
    trust: bool,
    as_json: bool,
) -> None:
    """Write a saved run as a table, a figure or a film.

    \b
    .csv        episodes  a row for each finished episode
                q         the Q table
                steps     the latest episode, with every update
    .png, .svg  curves    the learning curve
                heatmap   values and policy
    .gif        episode   one greedy episode
                learning  the course of learning, from step 0

    A race is exported with both racers. If OUT exists, a copy of it is kept beside it.
    """
    kind = kind_for(out, what)
    if axis and kind.name != "curves":
        raise QscopeError(f"--axis is for the learning curve (--what curves), not '{kind.name}'")
    check_writable(out)
    experiment = read_experiment(file, trust)
    if not from_window:
        experiment = experiment.at_furthest()
    subject = Subject(experiment.timelines, experiment.pins, axis == "episodes")
    check_applies(kind, subject)
    with diverting_if_in_use() as diverted, _reporting(progress) as report:
        kept = None if from_window else keep_earlier(out)
        notes = _writer(kind)(subject, out, report)
        report(1)
    if diverted:
        out, kept, notes = diverted[out], None, [diverted_note(diverted), *notes]
    if as_json:
        facts = {"file": str(out), "what": kind.name, "bytes": out.stat().st_size, "notes": notes}
        print_json(facts | {"earlier": kept and str(kept)})
    else:
        click.echo("\n".join([f"Wrote {click.format_filename(out)}.{kept_note(kept)}", *notes]))


def _writer(kind: Kind) -> Writer:
    """matplotlib and pygame are slow to load, so each is imported only for its own files."""
    if kind.suffixes == TABLE:
        from simulator.export import episodes, q_table, steps, table

        tables = {
            "episodes": episodes.episodes_table,
            "q": q_table.q_table,
            "steps": steps.steps_table,
        }
        return partial(table.write_tables, tables[kind.name])
    if kind.suffixes == FIGURE:
        from simulator.export import curve_figure, heatmap

        return {"curves": curve_figure.write_curves, "heatmap": heatmap.write_heatmap}[kind.name]
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
    from simulator.ui.offscreen import film

    return {"episode": film.film_episode, "learning": film.film_learning}[kind.name]


@contextmanager
def _reporting(as_lines: bool) -> Iterator[Report]:
    from tqdm import tqdm

    shape = "{percentage:3.0f}%|{bar}| {elapsed}<{remaining}"
    hidden = True if as_lines else None  # None: shown only on a terminal
    done = 0
    with tqdm(total=100, bar_format=shape, leave=False, delay=1, disable=hidden) as bar:

        def report(share: float) -> None:
            nonlocal done
            if (percent := int(100 * share)) > done:
                bar.update(percent - done)
                done = percent
                if as_lines:
                    click.echo(f"{percent / 100:.2f}")

        yield report
