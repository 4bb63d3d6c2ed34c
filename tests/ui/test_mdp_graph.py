"""A small MDP as a graph: its layout, and what the window and the figures make of it."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from simulator import Run
from simulator.analysis.graph.close_up import close_up
from simulator.analysis.graph.layout import Layout
from simulator.explain.wording import worded
from simulator.ui.painters.mdp.drawing import rect_of
from simulator.worlds.mdp.mdpfile import parse_mdp
from simulator.worlds.mdp.world import Mdp

STAGES = (720, 456), (600, 336), (312, 312)  # at both window sizes, and half of the smaller


def table_of(rows):
    lines = ["gamma = 0.9", "state, action, next, probability, reward"]
    return "\n".join(lines + [", ".join(map(str, row)) for row in rows])


def gambler(goal):
    return table_of(
        (f"£{cash}", f"bet {bet}", f"£{after}", chance, int(after == goal))
        for cash in range(1, goal)
        for bet in range(1, min(cash, goal - cash) + 1)
        for after, chance in ((cash + bet, 0.4), (cash - bet, 0.6))
    )


def assert_tidy(detail, size):
    labels = [arrow.label for arrow in detail.arrows.values() if arrow.label]
    boxes = [box for _, box in detail.nodes] + [*detail.actions.values(), *labels]
    for one, other in combinations(map(rect_of, boxes), 2):
        assert not one.colliderect(other)
    for area in map(rect_of, boxes):
        assert min(area.topleft) > -1 and area.right < size[0] + 1 and area.bottom < size[1] + 1
    for arrow in detail.arrows.values():
        assert np.isfinite(arrow.curve).all()


def left_to_right(layout):
    assert len({box.y for _, box in layout.nodes}) == 1
    return [layout.world.label(node.state) for node in sorted(layout.nodes, key=lambda n: n.box.x)]


def test_a_table_always_gives_the_same_picture():
    world = Mdp(parse_mdp(gambler(6)).table)
    one, other = Layout(world, STAGES[0]), Layout(world, STAGES[0])
    assert one.nodes == other.nodes and one.whole.actions == other.whole.actions != {}


@pytest.mark.parametrize("size", STAGES[:2])
def test_the_presets_are_drawn_as_in_the_books(size):
    walk, bias, racing = (
        Layout(Run(f"mdp:{name}").world, size) for name in ("random-walk", "max-bias", "racing")
    )
    assert left_to_right(walk) == ["left end", *"ABCDE", "right end"]
    assert left_to_right(bias) == ["end", "B", "A", "end"]
    assert left_to_right(racing) == ["cool", "warm", "overheated"]
    fan = [box for (state, _), box in bias.whole.actions.items() if state == 1]
    assert (
        len(fan) == 10
        and np.ptp([box.x for box in fan]) < 1
        and fan == sorted(fan, key=lambda box: box.y)
    )
    for layout in (walk, bias, racing):
        assert_tidy(layout.whole, layout.size)
    for layout in (walk, racing):
        for arrow in layout.whole.arrows.values():
            assert arrow.label and arrow.end.outside(arrow.curve[-1]) == pytest.approx(2.5, abs=1)


@settings(max_examples=6, deadline=None)
@given(st.integers(1, 12), st.integers(1, 6), st.sampled_from(STAGES), st.randoms())
def test_any_table_is_laid_out_without_collisions(states, actions, size, random):
    names = [f"s{'x' * random.choice([0, 0, 25])}{index}" for index in range(states + 1)]
    rows = [
        (name, f"a{action}", after, 0.5, random.randint(-2, 2))
        for name in names[:-1]
        for action in range(random.randint(1, actions))
        for after in random.sample(names, 2)
    ]
    world = Mdp(parse_mdp(table_of(rows)).table)
    layout = Layout(world, size)
    assert_tidy(layout.whole, layout.size)
    if layout.crowded:
        last = world.actions_in(0)[-1]
        detail = close_up(world, layout.close_up_area, 0, last, 1)
        assert (0, last, 1) in detail.arrows
        assert_tidy(detail, layout.size)
    else:
        assert len(layout.whole.arrows) == len(rows)


def test_acting_placing_and_guessing_on_the_graph(open_window):
    window = open_window("mdp:racing", alpha=0.5)
    theme, painter = window.context.theme, window.painter
    window.click("action 0 0")
    step = window.run.step
    assert (step.state, step.action, step.reward, step.new) == (0, 0, 1, 0.5)
    assert (0, 0, theme.old) in painter.highlights() and "r = +1" in window.text()
    assert window.hover_text("action 0 0") == ""  # it would hide the step
    window.click("action 1 1")  # of warm, where the agent is not
    assert (window.run.step.state, window.run.step.reward) == (1, -10)
    window.click("node 1")
    assert window.run.state == 1
    window.until(lambda: window.run.check)
    tip = window.hover_text("action 0 1")
    assert "Q* 15.5" in tip and "50% to warm, reward +2" in tip

    window.press("h")
    window.click("Exact Q*")
    assert "15.5" not in window.text() + window.hover_text("action 0 1")
    window.click("action 1 0")
    window.type("14.5")
    assert "Right" in window.text()


def test_with_one_action_the_screen_speaks_of_v(open_window):
    window = open_window("mdp:random-walk", "sarsa")
    window.press("n")
    text = window.text()
    assert "V(s′)" in text and "new V(s)" in text and "DISTANCE FROM V*" in text
    assert "Q" not in text.replace("Qscope", "")
    world = window.run.world
    assert worded(world, "max Q(s′,a′) in Q-learning, at Q") == "V(s′) in Q-learning, at Q"


def test_each_of_two_tables_has_a_view_and_only_a_states_own_actions_have_bars(open_window):
    window = open_window("mdp:max-bias", "double-q")
    assert window.ui.find("bar left") and not window.ui.find("bar b1")
    window.click("action 1 4")
    assert window.ui.find("bar b10") and not window.ui.find("bar left")
    step, theme = window.run.step, window.context.theme
    for part in ("Q₁", "Q₂"):
        window.click(part)
        updated = part == step.updated_part
        assert ((1, 4, theme.old) in window.painter.highlights()) == updated
        assert (f"{part} 0.0000" in window.hover_text("action 1 4")) != updated


def test_returns_are_written_along_the_episode(open_window):
    window = open_window("mdp:random-walk", "monte-carlo")
    window.press("e")
    window.until(lambda: window.run.episodes == 1 and not window.context.shown.moving)
    credits = window.painter.credits()
    assert 2 in {each.state for each in credits} and len(credits) >= 3
    assert {each.value for each in credits} == {window.run.step.reward}


def test_a_large_table_shows_one_state_closely(open_window, tmp_path):
    (path := tmp_path / "gambler.csv").write_text(gambler(40), "utf-8")
    window = open_window(str(path))
    window.until(lambda: window.ui.find("node 19"))
    assert window.ui.find("action 0 0") and not window.ui.find("action 19 0")
    window.move("node 19")
    window.settle()
    assert window.ui.find("action 19 0")
    window.click("node 19", "act", "menu bet 20")
    assert window.run.step.terminated and window.ui.find("action 19 19")


def test_the_figure_has_the_names_as_typed(qscope, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = [("$x^$", "go", "done", 1, 3), ("$x^$", "wait", "$x^$", 1, 0)]
    (path := tmp_path / "odd.csv").write_text(table_of(rows), "utf-8")
    run = Run(str(path), agent="value-iteration")
    run.train(steps=20)
    run.save(tmp_path / "odd.qscope")
    qscope("export odd.qscope odd.svg --what heatmap")
    drawn = (tmp_path / "odd.svg").read_text("utf-8")
    assert "$x^$" in drawn and "2.70" in drawn and "3.00" in drawn
