"""`qscope export`: a saved run as a table, a figure or a film."""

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
from simulator.export.kinds import check_applies, kind_for
from simulator.run.experiment import Experiment
from simulator.run.run import Run
from simulator.ui.exporting.writers import writer_of


@click.command()
@click.argument("file", metavar="RUN.qscope", type=click.Path(path_type=Path))
@click.argument("out", metavar="OUT.(csv|png|svg|gif)", type=click.Path(path_type=Path))
@click.option("--what", metavar="KIND", help="Default: the first listed for the suffix.")
@click.option("--axis", type=click.Choice(AXES), help="Of the learning curve. Default: steps.")
@trust_option
@json_option
def export(
    file: Path, out: Path, what: str | None, axis: str | None, trust: bool, as_json: bool
) -> None:
    """Write a saved run as a table, a figure or a film.

    \b
    .csv        episodes  a row for each finished episode
                q         the Q table
                policy    a policy gradient's probabilities and V
                steps     the latest episode, with each step's update
    .png, .svg  curves    the learning curve
                heatmap   values and policy
    .gif        episode   one greedy episode
                learning  the course of learning, from step 0

    A race is exported with both racers. If OUT exists, a copy of it is kept beside it.
    """
    from tqdm import tqdm

    kind = kind_for(out, what)
    if axis and kind.name != "curves":
        raise QscopeError(f"--axis is for the learning curve (--what curves), not '{kind.name}'")
    check_writable(out)
    experiment = Experiment.around(Run.load(file, trust))
    check_applies(kind, experiment)
    write = writer_of(kind, axis)
    shape = "{percentage:3.0f}%|{bar}| {elapsed}<{remaining}"
    bar = tqdm(total=1, bar_format=shape, leave=False, delay=1, disable=None)
    with diverting_if_in_use() as diverted, bar:
        kept = keep_earlier(out)
        notes = write(experiment, out, lambda share: bar.update(min(share, 1) - bar.n))
    if diverted:
        out, kept, notes = diverted[out], None, [diverted_note(diverted), *notes]
    if as_json:
        facts = {"file": str(out), "what": kind.name, "bytes": out.stat().st_size, "notes": notes}
        print_json(facts | {"earlier": kept and str(kept)})
    else:
        click.echo("\n".join([f"Wrote {click.format_filename(out)}.{kept_note(kept)}", *notes]))
