"""Exporting the figure of many runs, as it looks."""

from functools import partial
from pathlib import Path

import numpy as np
import pygame

from simulator.export.kinds import FIGURE
from simulator.export.slide import Palette, Slide
from simulator.session.commands import messages
from simulator.ui.context import Context
from simulator.ui.dialogs.files import FileDialog
from simulator.ui.exporting.job import export_slide
from simulator.ui.panels.many_runs.shared import series_colour
from simulator.ui.toolkit.heat import Scale
from simulator.ui.toolkit.theme import Colour, Theme


def ask_to_export_figure(context: Context) -> None:
    title, name = "Export the figure, as PNG or SVG", "many-runs.png"
    FileDialog(context, title, FIGURE, partial(_export, context), name).show()


def _export(context: Context, path: Path) -> None:
    view = context.snapshot.many_runs
    figure = view and view.figure
    if (
        view is None
        or figure is None
        or not all(each.runs or each.failed for each in figure.series)
    ):
        said = "Nothing was exported: this set-up's runs are not in yet. Try again when they are."
        context.command(messages.complain, said)()
        return
    palette = _palette(context.theme, len(figure.series))
    paths = any(each.paths for each in figure.series)
    slide = Slide.of(figure, context.run, palette, paths, view.settings_map)
    if slide.command:
        pygame.scrap.put_text(slide.command)
    context.command(export_slide, slide, path)()


def _palette(theme: Theme, series: int) -> Palette:
    roles = (
        theme.background, theme.panel, theme.control, theme.line, theme.text, theme.dim,
        theme.reward, theme.error, theme.wall, theme.old,
    )  # fmt: skip
    heat = Scale(0, 1).colours(np.linspace(0, 1, 32), theme)
    colours = (series_colour(theme, index) for index in range(series))
    return Palette._make(
        (*map(_code, roles), tuple(map(_code, colours)), tuple(map(_code, heat.tolist())))
    )


def _code(colour: Colour) -> str:
    return f"#{bytes(colour).hex()}"
