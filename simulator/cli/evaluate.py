"""`qscope evaluate`: play a saved run's greedy policy."""

from collections import Counter
from pathlib import Path

import click
import numpy as np

from simulator.cli.options import count_option, json_option, seed_option, trust_option
from simulator.cli.output import print_json, print_table
from simulator.rollout import Rollout, viewing_rng
from simulator.run import Run
from simulator.words import brief


@click.command()
@click.argument("file", metavar="RUN.qscope", type=click.Path(path_type=Path))
@count_option("--episodes", "How many to play. Default: 100.", least=1, default=100)
@seed_option
@trust_option
@json_option
def evaluate(file: Path, episodes: int, seed: int | None, trust: bool, as_json: bool) -> None:
    """Play fresh greedy episodes of a saved run. Nothing is learned or written."""
    from tqdm import trange

    run = Run.load(file, trust)
    settings, estimate = run.settings, run.learner.estimate()
    rollout = Rollout(run.world, settings["gamma"], settings["max_steps"], viewing_rng(seed or 0))
    rows, endings = [], Counter[str]()
    for _ in trange(episodes, unit=" episodes", leave=False, disable=None):
        episode = rollout.episode(estimate)
        rows.append((episode.total, episode.discounted, episode.score))
        endings[episode.ending] += 1
    totals, discounted, scores = np.transpose(rows)
    figures = {
        "mean_return": totals.mean(),
        "std_return": totals.std(),
        "mean_discounted": discounted.mean(),
    }
    if run.world.score_name:
        figures["mean_score"] = scores.mean()
    if as_json:
        print_json({"episodes": episodes, **figures, "endings": endings})
        return
    header = ["episodes", *(name.replace("_", " ") for name in figures)]
    row = [f"{episodes:,}", *(brief(figure, 4) for figure in figures.values())]
    print_table(header, [row], range(len(row)))
    click.echo(", ".join(f"{count:,} {ending}" for ending, count in endings.most_common()))
