"""A sweep's tables and its picture."""

import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from simulator.common.csv_files import write_csv
from simulator.common.words import plural
from simulator.sweep.plan import SweepPlan, label
from simulator.sweep.store import REPORTS
from simulator.sweep.summary import Standing, close_up, left_out, summarise
from simulator.sweep.trainer import Result

TRIAL_FIELDS = "seed", "mean", "final", "greedy", "solved", "episodes", "seconds", "error", "steps"


def write_report(folder: Path, plan: SweepPlan, results: Sequence[Result]) -> None:
    """Of the trials finished so far."""
    standings = summarise(plan, results)
    trials, curves, ranking, picture = (folder / name for name in REPORTS)
    place = {combination: index for index, combination in enumerate(plan.combinations)}
    write_csv(
        trials,
        [*plan.varied, *TRIAL_FIELDS],
        (
            [
                *plan.values_of(each.combination).values(),
                *(getattr(each, name) for name in TRIAL_FIELDS),
            ]
            for each in sorted(results, key=lambda each: (place[each.combination], each.seed))
        ),
    )
    write_csv(
        curves,
        [*plan.varied, plan.unit, "mean", "low", "high", "seeds"],
        (
            [*plan.values_of(each.combination).values(), *point, each.seeds]
            for each in standings
            for point in zip(plan.grid, each.curve, each.low, each.high, strict=True)
        ),
    )
    rows = [plan.values_of(each.combination) | ranking_fields(each) for each in standings]
    write_csv(ranking, list(rows[0]), (row.values() for row in rows))
    draw_curves(picture, plan, standings)


def ranking_fields(standing: Standing) -> dict[str, Any]:
    fields: dict[str, Any] = {name: getattr(standing, name) for name in ("rank", "seeds", "failed")}
    for name in ("mean", "final", "greedy"):
        fields[name], fields[f"{name}_margin"] = getattr(standing, name)
    return fields | {name: getattr(standing, name) for name in ("solved", "seconds", "unfinished")}


def draw_curves(path: Path, plan: SweepPlan, standings: Sequence[Standing]) -> None:
    from simulator.analysis import figures

    ranked = [each for each in standings if each.rank]
    best, rest = ranked[: len(figures.COLOURS)], ranked[len(figures.COLOURS) :]
    colours = dict(zip(sorted(each.index for each in best), figures.COLOURS, strict=False))
    tint = 0.16 if len(best) <= 4 else 0.08  # many overlapping bands would hide the lines
    with figures.report_figure(path, (10, 5.4)) as figure:
        axes = figure.subplots()
        for each in best:
            colour, name = colours[each.index], f"{each.rank}.  {each.label}"
            if len(name) > 40:
                name = name.replace(", ", ",\n     ")
            if each.seeds < each.tried:
                name += f"\n     ({each.seeds} of {each.tried} seeds)"
            axes.fill_between(plan.grid, each.low, each.high, color=colour, alpha=tint, lw=0)
            axes.plot(plan.grid, each.curve, color=colour, label=name)
        if rest:
            curves = np.transpose([each.curve for each in rest])
            lines = axes.plot(plan.grid, curves, color=figures.RULE, linewidth=0.8, zorder=0.9)
            lines[0].set_label(plural(len(rest), "other"))
        if ranked:
            axes.legend(
                title="Ranked over the whole run", loc="upper left", alignment="left",
                bbox_to_anchor=(1.02, 1), borderaxespad=0, fontsize=9, labelspacing=0.7,
            ).get_title().set(color=figures.DIM, size=9)  # fmt: skip
        else:
            axes.text(0.5, 0.5, "No trial gave a curve", ha="center", transform=axes.transAxes)
        if limits := close_up(best):
            axes.set_ylim(limits)
        axes.set_ylabel(plan.measure.name + (" (the lowest are cut off)" if limits else ""))
        figures.steps_along(axes, plan.length, f"{plan.noun.capitalize()}s")
        title = ": varying ".join(filter(None, [plan.source.title, " and ".join(plan.varied)]))
        figures.add_heading(axes, textwrap.shorten(title, 70), _subtitle(plan, standings))


def _subtitle(plan: SweepPlan, standings: Sequence[Standing]) -> str:
    counts = [each.seeds for each in standings if each.rank] or [0]
    seeds = plural(max(counts), "seed")
    if min(counts) < max(counts):
        seeds = f"{min(counts)} to {seeds}"
    about = f"Mean of {seeds}, with 95% confidence bands." if max(counts) > 1 else f"{seeds}."
    fixed = ", ".join(filter(None, [plan.agent, label(tuple(plan.settings.items()))]))
    lines = [f"{about} Throughout: {fixed}." if fixed else about]
    if plan.noun == "step" and plan.measure.noisy:
        lines.append("Each point is the mean of the last tenth of the episodes that had ended.")
    lines += [left_out(standings), plan.caveat]
    return "\n".join(textwrap.fill(line, 125) for line in lines if line)
