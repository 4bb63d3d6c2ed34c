"""`qscope evaluate`: play a saved run's greedy policy."""

from collections import Counter
from pathlib import Path

import click
import numpy as np

from simulator.cli.options import count_option, json_option, seed_option, trust_option
from simulator.cli.output import print_json, print_table, warn
from simulator.common.words import brief
from simulator.evaluation.rollout import Rollout, viewing_rng
from simulator.run.run import Run
from simulator.worlds.base import LONGEST_TEST, TIMED_OUT


@click.command()
@click.argument("file", metavar="RUN.qscope", type=click.Path(path_type=Path))
@count_option("--episodes", "How many to play. Default: 100.", least=1, default=100)
@count_option(
    "--longest",
    f"Stop an episode that is still going after N steps. Default: {LONGEST_TEST:,}, or twice the "
    "number of states.",
    least=1,
)
@seed_option
@trust_option
@json_option
def evaluate(
    file: Path, episodes: int, longest: int | None, seed: int | None, trust: bool, as_json: bool
) -> None:
    """Play fresh greedy episodes of a saved run. Nothing is learned or written."""
    from tqdm import trange

    run = Run.load(file, trust)
    settings, policy = run.settings, run.learner.policy()
    states = len(run.world.finite.states) if run.world.finite else 0
    limit = min(settings["max_steps"], longest or max(LONGEST_TEST, 2 * states))
    rollout = Rollout(run.world, settings["gamma"], limit, viewing_rng(seed or 0))
    sums, spread, endings = np.zeros(3), 0.0, Counter[str]()
    for played in trange(episodes, unit=" episodes", leave=False, disable=None):
        episode = rollout.episode(policy)
        if played:  # Welford's update, so that no episode need be kept
            spread += (episode.total - sums[0] / played) ** 2 * played / (played + 1)
        sums += episode.total, episode.discounted, episode.score
        stopped = episode.ending == TIMED_OUT and episode.length == limit < settings["max_steps"]
        endings[f"stopped after {limit:,} steps" if stopped else episode.ending] += 1
    total, discounted, score = sums / episodes
    figures = {
        "mean_return": total,
        "std_return": (spread / episodes) ** 0.5,
        "mean_discounted": discounted,
    }
    if run.world.scoring.name:
        figures["mean_score"] = score
    if warning := run.learner.warning:
        warn(warning)
    if as_json:
        print_json({"episodes": episodes, **figures, "endings": endings})
        return
    header = ["episodes", *(name.replace("_", " ") for name in figures)]
    row = [f"{episodes:,}", *(brief(figure, 4) for figure in figures.values())]
    print_table(header, [row], range(len(row)))
    in_words = run.world.narrator.in_words
    click.echo(
        ", ".join(f"{count:,} {in_words(ending)}" for ending, count in endings.most_common())
    )
