"""The figure of many runs, exported from the window."""

import csv
from dataclasses import replace

import numpy as np
import pygame
import pytest

from simulator import Run
from simulator.export.slide_figure import write_slide
from simulator.session.commands import many_runs
from simulator.sweep.many_runs import Comparison
from simulator.ui.panels.many_runs import exporting


def rows_of(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


def test_the_slide_comes_with_its_numbers_and_its_command(open_window, tmp_path, monkeypatch):
    copied, slides, export_slide = [], [], exporting.export_slide

    def watched(driver, slide, path):
        slides.append(slide)
        export_slide(driver, slide, path)

    def view():
        return window.context.snapshot.many_runs

    monkeypatch.setattr(pygame.scrap, "put_text", copied.append)
    monkeypatch.setattr(exporting, "export_slide", watched)
    window = open_window("gridworld:cliff", "sarsa", epsilon=0.1, alpha=0.5)
    options = {"runs": 3, "length": 10, "comparisons": (Comparison("q-learning"),)}
    window.context.command(many_runs.change, **options)()
    window.click("Many runs")
    window.until(lambda: view().figure and view().figure.done and view().settings_map)
    (tmp_path / "slide.csv").write_text("mine")
    window.click("Export", "file name")
    window.type(str(tmp_path / "slide.png"))
    window.until(lambda: "Exported slide.png (3 runs)" in window.text(), pause=0.1)

    assert pygame.image.load(tmp_path / "slide.png").size == (2560, 1440)
    assert (tmp_path / "slide.earlier-1.csv").read_text() == "mine"
    assert (
        [(tmp_path / "slide.txt").read_text("utf-8").strip()] == copied == [view().figure.command]
    )
    runs = [Run("gridworld:cliff", "q-learning", seed=n, epsilon=0.1, alpha=0.5) for n in range(3)]
    for run in runs:
        run.train(episodes=10)
    means = np.mean([run.record.episodes[:10, 1] for run in runs], axis=0)
    rows = [row for row in rows_of(tmp_path / "slide.csv") if row["series"] == "Q-learning"]
    assert [float(row["mean"]) for row in rows] == pytest.approx(means)
    assert [(float(row["episode"]), row["runs"]) for row in rows] == [
        (n + 1, "3") for n in range(10)
    ]

    assert slides[0].settings == "γ = 1, ε = 0.1, α = 0.5"
    first, second = slides[0].series
    unfinished = replace(slides[0], series=(replace(first, label="=$1^$", runs=2), second))
    assert "(2 to 3 of 3 runs)" in write_slide(unfinished, tmp_path / "part.svg")
    assert "mean of 2 to 3 of 3 runs" in (tmp_path / "part.svg").read_text("utf-8")
    assert rows_of(tmp_path / "part.csv")[0]["series"] == "'=$1^$"

    window.context.snapshot = replace(
        window.context.snapshot, many_runs=replace(view(), figure=None)
    )
    exporting._export(window.context, tmp_path / "old.png")
    window.until(lambda: "Nothing was exported" in window.text())
    assert len(slides) == 1
