"""Exporting the figure of many runs, as it looks."""

from functools import partial
from pathlib import Path

import numpy as np
import pygame

from simulator.analysis.paths import never_arriving, scattered
from simulator.common.words import brief
from simulator.export.kinds import FIGURE
from simulator.export.slide import MapAxis, MapPicture, Palette, PathsPicture, Slide
from simulator.session.commands import messages
from simulator.sweep.many_runs import Figure, SettingsMap
from simulator.ui.context import Context
from simulator.ui.dialogs.files import FileDialog
from simulator.ui.exporting.job import export_slide
from simulator.ui.panels.enlarge import MANY_CURVES
from simulator.ui.panels.many_runs.chart import earlier_curves, range_with_earlier
from simulator.ui.panels.many_runs.paths import DOTS
from simulator.ui.panels.many_runs.settings_map import (
    RING,
    better_way,
    map_heading,
    result_colours,
    ring_in_words,
    ring_span,
    robust_range,
)
from simulator.ui.panels.many_runs.shared import current_figure, series_colour, view_of
from simulator.ui.parts.setting_rows import slider_settings
from simulator.ui.toolkit.theme import Colour, Theme
from simulator.worlds.gridworld.world import Gridworld


def ask_to_export_figure(context: Context) -> None:
    title, name = "Export the figure, as PNG or SVG", "many-runs.png"
    FileDialog(context, title, FIGURE, partial(_export, context), name).show()


def _export(context: Context, path: Path) -> None:
    view = context.snapshot.many_runs
    figure = current_figure(context) if view and context.settled else None
    if not (view and figure and all(each.runs or each.failed for each in figure.series)):
        said = "Nothing was exported: this set-up's runs are not in yet. Try again when they are."
        context.command(messages.complain, said)()
        return
    palette = _palette(context.theme, len(figure.series))
    paths = _paths(figure)
    settings_map = _map(context, figure, view.settings_map) if view.settings_map else None
    if context.enlarged == MANY_CURVES:
        paths = settings_map = None
    slide = Slide.of(
        figure, earlier_curves(context, figure), context.run, slider_settings(context), palette,
        range_with_earlier(context, figure), paths, settings_map,
    )  # fmt: skip
    if slide.command:
        pygame.scrap.put_text(slide.command)
    context.command(export_slide, slide, path)()


def _paths(figure: Figure) -> PathsPicture | None:
    world, series = figure.world, figure.series
    if not (isinstance(world, Gridworld) and any(each.paths for each in series)):
        return None
    paths = [scattered(world, each.paths, index, len(series)) for index, each in enumerate(series)]
    caption = never_arriving(world, [each.label for each in series], paths)
    return PathsPicture(world.layout, paths, caption and f"{DOTS} {caption}")


def _map(context: Context, figure: Figure, shown: SettingsMap) -> MapPicture | None:
    """Only the cells that have runs of their own are coloured."""
    run, theme, results = context.run, context.theme, shown.results
    learned = np.isfinite(results) & (shown.runs > 0)
    if not learned.any():
        return None
    settings, scale = [run.setup.declared[name] for name in shown.names], robust_range(results)
    start = slider_settings(context)
    across, up = (
        MapAxis(each.title, tuple(map(each.show, values)), ring_span(start, each.name, values))
        for each, values in zip(settings, (shown.across, shown.up), strict=True)
    )
    measure = view_of(context).measures[figure.options.measure]
    heading = map_heading(settings[0], settings[1], run.agent.title, measure)
    shades = result_colours(results, scale, theme, measure)
    colours = np.dstack([shades, 255 * learned.astype(np.uint8)])
    low = "≤" * bool(results[learned].min() < scale.low) + brief(scale.low, 4)
    high = "≥" * bool(results[learned].max() > scale.high) + brief(scale.high, 4)
    bar = result_colours(np.linspace(*scale, 64), scale, theme, measure)
    heading += ", so far" * (not learned.all())
    caption = ring_in_words(settings, start) or "The ring marks the values that were set."
    return MapPicture(heading, across, up, colours, bar, (low, high), better_way(measure), caption)


def _palette(theme: Theme, series: int) -> Palette:
    roles = (
        theme.background, theme.panel, theme.control, theme.line, theme.text, theme.dim,
        theme.reward, theme.error, theme.wall, RING,
    )  # fmt: skip
    colours = (series_colour(theme, index) for index in range(series))
    return Palette._make((*map(_code, roles), tuple(map(_code, colours))))


def _code(colour: Colour) -> str:
    return f"#{bytes(colour).hex()}"
