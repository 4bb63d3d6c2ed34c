"""`qscope export`: a saved run as a table, a figure or a film."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from simulator.cli.options import json_option, trust_option
from simulator.cli.output import print_json
from simulator.export.kinds import (
    FIGURE,
    TABLE,
    Kind,
    Report,
    Writer,
    check_applies,
    kind_for,
)
from simulator.files import check_writable
from simulator.run import Run


@click.command()
@click.argument("file", metavar="RUN.qscope", type=click.Path(path_type=Path))
@click.argument("out", metavar="OUT.(csv|png|svg|gif)", type=click.Path(path_type=Path))
@click.option("--what", metavar="KIND", help="Default: the first listed for the suffix.")
@click.option("--progress", is_flag=True, hidden=True)  # for the window, which reads the lines
@trust_option
@json_option
def export(
    file: Path, out: Path, what: str | None, progress: bool, trust: bool, as_json: bool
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
    """
    kind = kind_for(out, what)
    check_writable(out)
    run = Run.load(file, trust)
    check_applies(kind, run)
    with _reporting(progress) as report:
        notes = _writer(kind)(run, out, report)
        report(1)
    if as_json:
        size = out.stat().st_size
        print_json({"file": str(out), "what": kind.name, "bytes": size, "notes": notes})
    else:
        click.echo("\n".join([f"Wrote {click.format_filename(out)}.", *notes]))


def _writer(kind: Kind) -> Writer:
    """matplotlib and pygame are slow to load, so each is imported only for its own files."""
    if kind.suffixes == TABLE:
        from simulator.export import episodes, q_table, steps

        tables = {
            "episodes": episodes.write_episodes,
            "q": q_table.write_q,
            "steps": steps.write_steps,
        }
        return tables[kind.name]
    if kind.suffixes == FIGURE:
        from simulator.export import curve_figure, heatmap

        return {"curves": curve_figure.write_curves, "heatmap": heatmap.write_heatmap}[kind.name]
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
    from simulator.ui import film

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
