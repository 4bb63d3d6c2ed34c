"""Maps as spreadsheets and textbooks print them: with labels, or with a cost in every cell."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from simulator import QscopeError, Run
from simulator.worlds import make_world
from simulator.worlds.gridworld.mapfile import map_text, parse_map, saved_layout
from simulator.worlds.gym.env_file import is_env_file

BARE = "S . . 5\n. # . -2\n. . . ."
ROWS = ["S,.,.,5", ".,#,.,-2", ".,.,.,."]


def numbered(*labels):
    return [f"{label},{row}" for label, row in zip(labels, ROWS, strict=True)]


@pytest.mark.parametrize(
    "lines",
    [
        [",0,1,2,3", *numbered(0, 1, 2)],
        ["row,1,2,3,4", *numbered(1, 2, 3)],
        [",A,B,C,D", *numbered(1, 2, 3)],
        ["0,1,2,3,4", *numbered(1, 2, 3)],
        ["1,2,3,4", *ROWS],
        ["0.0,1.0,2.0,3.0", *ROWS],
        ["a,b,c,d", *ROWS],
        numbered(0, 1, 2),
        ["  0 1 2 3", "0 S . . 5", "1 . # . -2", "2 . . . ."],
        ["3 S . . 5", "2 . # . -2", "1 . . . .", "  1 2 3 4"],
    ],
)
def test_labels_are_passed_over_with_a_note(lines):
    layout = parse_map("\n".join(lines)).layout
    assert layout.same_as(parse_map(BARE).layout)
    assert "passed over" in layout.reading


def test_labels_around_a_maze_of_codes_are_passed_over():
    layout = parse_map("wall = 1\nfloor = 0\n,0,1,2\n0,S,0,1\n1,1,0,G").layout
    assert layout.same_as(parse_map("S . #\n# . G").layout)


@pytest.mark.parametrize(
    ("text", "shape"),
    [
        ("reward = 1\n1 2 3\nS . .", (2, 3)),
        ("start = 2\ngoal = 3\nwall = 1\n0 1 2\n0 0 0\n3 1 0", (3, 3)),
        ("wall = 1\n0 0 S\n1 0 G", (2, 3)),
        ("wall = B\nA B C\n. . G", (2, 3)),
        ("1 3 2\nS . .", (2, 3)),
    ],
)
def test_cells_that_happen_to_be_in_order_are_kept(text, shape):
    assert parse_map(text).layout.shape == shape


@given(st.integers(0, 1), st.integers(2, 6), st.booleans())
def test_a_saved_map_keeps_rewards_that_count_up(first, length, down):
    rows = [[str(first + each) for each in range(length)], ["S", *"." * (length - 1)]]
    grid = "\n".join(map(" ".join, zip(*rows, strict=True) if down else rows))
    layout = saved_layout(grid)
    assert layout.shape == ((length, 2) if down else (2, length))
    assert parse_map(map_text(layout, {})).layout.same_as(layout)


def test_a_cost_in_every_cell_gets_advice_that_works(tmp_path):
    path, grid = tmp_path / "costs.csv", "-2,-2,8\nS,#,-2\n"
    path.write_text(grid)
    said = " ".join(make_world(path).remarks)
    assert "terminal cell" in said and "Open a way" not in said
    assert "'floor = -2' and 'step_reward = -2'" in said
    path.write_text(f"floor = -2\nstep_reward = -2\n{grid}")
    assert make_world(path).remarks == ()


def test_a_stray_symbol_among_costs_is_taken_for_the_wall():
    with pytest.raises(QscopeError, match="'wall = None'"):
        parse_map("[[-0.1, -0.1, 1],\n ['S', None, -0.1]]")


def test_a_comma_inside_a_number_does_not_part_the_cells():
    with pytest.raises(QscopeError, match="line 2, column 3: '2,500' could mean"):
        parse_map("S . .\n. # 2,500")
    assert parse_map("S . .\n. # 0,5").layout.rewards[1, 2] == 0.5


@pytest.mark.parametrize("text", ['pond = [\n  "SF",\n  "HG",\n]\n', 'POND = """\nSF\nHG\n"""\n'])
def test_a_map_saved_as_python_is_told_to_be_renamed(tmp_path, text):
    (path := tmp_path / "pond.py").write_text(text)
    assert is_env_file(path)  # so the window does not take it for a rule
    with pytest.raises(QscopeError, match=r"rename it pond\.txt"):
        Run(path)
    assert make_world(path.rename(tmp_path / "pond.txt")).layout.shape == (2, 2)
