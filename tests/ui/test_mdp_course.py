"""What a student meets with a small MDP: one of their own, a race on it, and one action."""

import pytest

from simulator.analysis.graph.layout import Layout
from simulator.common.errors import QscopeError
from simulator.worlds.mdp.mdpfile import parse_mdp
from simulator.worlds.mdp.world import Mdp

STUDENT = """state action next prob reward
home study library 0.8 -1
home study pub 0.2 -1
home party pub 1 2
library study pass 0.9 10
library study fail 0.1 -10
pub drink pub 0.5 1
pub drink fail 0.5 -10
pub leave home 1 0"""


@pytest.mark.parametrize(
    ("right", "slip", "message"),
    [
        ("pub drink fail", "pub drnk fail", "line 7: .*line 8 has 'drnk'.*misspelt"),
        ("leave home", "leave \uff48\uff4f\uff4d\uff45", "line 9: .*did you mean 'home'"),
    ],
)
def test_a_slip_is_named(right, slip, message):
    with pytest.raises(QscopeError, match=message):
        parse_mdp(STUDENT.replace(right, slip))


def test_the_outcomes_of_an_action_lie_on_one_side_of_it_in_half_a_stage():
    layout = Layout(Mdp(parse_mdp(STUDENT).table), (312, 312))
    at = {layout.world.label(state): box.centre for state, box in layout.nodes}
    assert (at["pass"] - at["library"]) @ (at["fail"] - at["library"]) >= 0


def test_the_menu_writes_a_template_and_never_over_a_file(open_window, tmp_path):
    window = open_window("mdp:racing")
    window.context.folder = tmp_path
    window.click("preset", "menu New MDP…", "confirm")
    assert list(window.run.world.names) == ["home", "bus", "campus"]
    (tmp_path / "my_mdp.csv").write_text(STUDENT)
    window.click("preset", "menu New MDP…", "confirm")
    assert "exists" in window.text()
    window.click("close dialog", "More", "menu Your own MDP…", "file my_mdp.csv")
    assert "library" in window.run.world.names


def test_two_tables_can_be_seen_in_a_race_against_one(open_window):
    window = open_window("mdp:max-bias", "monte-carlo", size=(1280, 720))
    window.press("f")
    window.click("agent", "menu Double Q-learning")
    window.press("n")
    text = window.text()
    assert "mean Q" in text and "means of two tables" in text and "both exploring" not in text
    assert "A step pays 0, or a random amount around −0.1." in text
    window.click("node 1")
    assert "10 actions" in window.text()
    window.painter.view = "Q₂"
    window.settle()
    assert window.painter.view == window.painter.scale_label == "Q₂"


def test_one_action_leaves_nothing_to_explore_and_no_q(open_window):
    window = open_window("mdp:random-walk", "monte-carlo")
    window.press("c")
    window.until(lambda: "expected 0.5" in window.text() and "learned first" in window.text())
    text = window.text()
    assert "while exploring" not in text and "best moves only" not in text
    assert "same value" in text  # it goes C, B, C, D, E
    window.click("?", "Notation")
    assert "TD(0)" in window.text() and "max Q" not in window.text()
