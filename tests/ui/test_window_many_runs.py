import numpy as np
import pygame
from hypothesis import given
from hypothesis import strategies as st

from simulator.analysis.crowding import spread_apart
from simulator.ui.panels.many_runs.chart import Chart
from simulator.ui.panels.many_runs.shared import Pointed


def finished(window):
    window.until(lambda: (figure := window.context.snapshot.many_runs.figure) and figure.done, 0.02)
    window.settle()
    return window.context.snapshot.many_runs.figure


@given(st.lists(st.floats(0, 300), min_size=1, max_size=8))
def test_labels_keep_their_order_and_never_overlap(wanted):
    placed = np.array(spread_apart(wanted, 20, 0, 300))
    assert (np.diff(placed[np.argsort(wanted, kind="stable")]) > 19.999).all()
    assert -1e-6 < placed.min() <= placed.max() < 300.001


def test_the_cliff_slide_takes_five_clicks_and_follows_the_sliders(open_window):
    window = open_window("gridworld")
    window.click("preset", "menu Cliff walk", "Many runs", "Add a comparison", "menu SARSA")
    q_learning, sarsa = finished(window).series
    # Sutton and Barto's example 6.6: the safer path earns more while exploring.
    assert -60 < q_learning.final < -42 < -32 < sarsa.final < -20
    assert q_learning.paths
    assert sarsa.paths
    assert {"many curves", "paths", "settings map"} == set(window.context.cards)
    text = window.text()
    for words in ("Q-learning  −", "SARSA  −", "best possible −13", "mean of 100 runs"):
        assert words in text
    assert "In each run ε starts at 1 and falls to 0.1 over" in text

    window.click("many count")
    window.type("4")
    window.click("many length")
    window.type("60")
    before = finished(window)
    assert [each.runs for each in before.series] == [4, 4]
    assert before.points[-1] == 60

    chart = window.context.kept(Chart)
    axis = chart.values
    position = window.move(window.along("alpha", 0.9))
    window.post(pygame.MOUSEBUTTONDOWN, pos=position, button=1)
    window.settle()
    position = window.move(window.along("alpha", 0.4), (1, 0, 0))
    window.settle()
    dragged = finished(window)  # with the button still down
    assert dragged.series[0].final < before.series[0].final
    assert chart.values == axis
    window.post(pygame.MOUSEBUTTONUP, pos=position, button=1)
    window.settle()

    window.context.preview({"alpha": 0.123})
    window.ui.held = "alpha"
    text = window.text()
    assert "Out of date" in text
    assert "SARSA  −" not in text
    window.ui.held = ""

    window.click("Add a comparison", "menu Another ε…", "menu Type a value…")
    window.type("0.02")
    assert finished(window).series[2].label == "Q-learning, ε = 0.02"
    window.click("remove Q-learning, ε = 0.02")
    figure = finished(window)
    assert len(figure.series) == 2

    window.move("many plot")
    window.press("z")
    assert set(window.context.cards) == {"many curves"}
    plot, series = chart.plot, figure.series[1]
    row, column = np.argwhere(series.curves[:, :-1] > plot.values.low / 2)[-1]
    point = float(plot.x(figure.points[column])), float(plot.y(series.curves[row, column]))
    tip = window.hover_text(point)
    index, seed = window.context.kept(Pointed).run
    assert tip.startswith(f"{figure.series[index].label}, seed {seed}.")
    window.click(point)
    assert (window.run.agent.title, window.run.setup.seed) == (figure.series[index].label, seed)
    assert not window.context.enlarged
    assert window.context.snapshot.many_runs is None

    window.until(lambda: window.run.episodes == 60 and not window.context.snapshot.notice)
    steps = window.run.steps
    window.press("v")
    assert window.ui.find("One run")
    window.press("n")
    assert window.context.snapshot.many_runs is None
    assert window.run.steps == steps + 1
