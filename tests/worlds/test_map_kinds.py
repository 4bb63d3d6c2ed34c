"""The kinds of map that people bring from other courses and programs."""

import json
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from maps import layouts

from simulator import QscopeError, Run
from simulator.cli import main
from simulator.common.settings import Setting
from simulator.session.commands import editing, opening
from simulator.sweep import split_values
from simulator.ui.panels.file_actions import OPENS
from simulator.worlds.gridmap import Cell, GridMap
from simulator.worlds.gridworld.mapfile import map_text, parse_map, saved_layout

OPEN = "S.#.\n#..#\n.#.G"  # five moves to the goal
WALLED = "######\n#S#..#\n#...G#\n######"
CODES = "S 0 1 0\n1 0 0 1\n0 1 0 G"
SHUT = "S # G"


@pytest.fixture
def qscope(tmp_path, capsys):
    def call(command, text, *options):
        path = tmp_path / "mine.txt"
        path.write_text(text, "utf-8")
        code = 0
        try:
            main([command, str(path), *options])
        except SystemExit as stop:
            code = stop.code
        return code, *capsys.readouterr()

    call.path = tmp_path / "mine.txt"
    return call


@pytest.mark.parametrize(
    ("usual", "text"),
    [
        *((WALLED, WALLED.replace("#", wall)) for wall in "Xx%@█"),
        *((WALLED, f"{size}\n{WALLED}") for size in ("4,6", "6 4", "4x6", "4\n6", "Maze\n4 6")),
        (WALLED, f"type octile\nheight 4\nwidth 6\nmap\n{WALLED}"),
        (WALLED, WALLED.replace(".", " ")),
        (WALLED, "Small walls\n\n  ######  \n  #S#  #\n  #   G# \n  ######"),
        (WALLED, "# # # # # #\n# S #     #\n#       G #\n# # # # # #"),
        (WALLED, "wall = + - |\nstart = P\ngoal = E\n+----+\n|P|  |\n|   E|\n+----+"),
        (WALLED, 'maze = """\n######\n#S#  #\n#   G#\n######\n"""'),
        (WALLED, 'maze = ["######", "#S#  #", "#   G#", "######"]'),
        (WALLED, "goal = F\n" + WALLED.replace("G", "F")),
        ("###.#\n#S..G\n#.###", "### #\n#S  G\n# ###"),
        (OPEN, f"```text\n{OPEN}\n```"),
        (OPEN, "3,4,,\nS,.,#,.\n#,.,.,#\n.,#,.,G"),
        (OPEN, "floor = space\nS # \n#  #\n # G"),
        (OPEN, 'desc = [\n  "SF#F",  # the top [row]\n  "#FF#",\n  "F#FG",\n]\n# the end'),
        (OPEN, "rows = ('S # ', '#  #', ' # G')"),
        (OPEN, '"S.#.",\n"#..#",\n".#.G"'),
        (OPEN, '["S . # .", "# . . #", ". # . 1"]'),
        (OPEN, 'MAPS = {\n "3x4": ["S.#.", "#..#", ".#.G"],\n}'),
        (OPEN, "grid = [['S',' ','#',' '],\n ['#',' ',' ','#'],\n [' ','#',' ',+1]]"),
        (OPEN, "wall = 1\n" + CODES + "\nfloor = 0"),
        (OPEN, "wall = tree\nfloor = o\nS,o,tree,o\ntree,o,o,tree\no,tree,o,G"),
        (OPEN, "floor = 0\nwall = 1\nstart = 2\ngoal = 3\n2010\n1001\n0103"),
    ],
)
def test_a_map_reads_as_its_plain_form_with_no_note(usual, text):
    read = parse_map(text)
    assert read.layout.same_as(parse_map(usual).layout)
    assert (read.layout.reading, read.settings) == ("", {})


@pytest.mark.parametrize(
    ("usual", "text", "note"),
    [
        *((OPEN, CODES.replace(" ", gap), "0 as floor and 1 as a wall") for gap in " ,;\t"),
        (OPEN, CODES.replace(" ", ""), "1 as a wall"),
        (OPEN, CODES.replace("0", "0E+00").replace("1", "1.00E+00"), "1 as a wall"),
        (OPEN, "3 4\n" + CODES, "1 as a wall"),
        (OPEN, "floor = 0\n" + CODES, "1 as a wall"),
        (OPEN, ",S,0,1,0,\n,1,0,0,1,\n,0,1,0,G,", "1 as a wall"),
        (OPEN, "S 1 0 1\n0 1 1 0\n1 0 1 G", "0 as a wall and 1 as floor"),
        (OPEN, "start = 0,0\ngoal = 2,3\n[[0. 0. 1. 0.]\n [1. 0. 0. 1.]\n [0. 1. 0. 0.]]", "wall"),
        (OPEN, "start = 0,0\ngoal = 2,3\n[0,0,1,0],\n[1,0,0,1],\n[0,1,0,0]", "wall"),
        (
            OPEN,
            "import numpy as np\nmaze = np.array([[0,0,1,0],\n[1,0,0,1],\n[0,1,0,0]], dtype=int)\n"
            "start = (0, 0)  # top left\ngoal = (2, 3)",
            "1 as a wall",
        ),
        (". . 1\nS # -1", "0 0 1\nS # -1", "0 as floor and 1 as a reward"),
        ("S . 2.5", "S;.;2,500", "For thousands, write 2500"),
        ("S . 1 1\n1 . . 1", "S . 1 1\n1 . . G", "'wall = 1'"),
    ],
)
def test_a_reading_that_was_chosen_is_told(usual, text, note):
    layout = parse_map(text).layout
    assert layout.same_as(parse_map(usual).layout)
    assert note in layout.reading


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("S 0 0\n1 1 0\n1 1 G", "more than one of them.*'wall = 1'.*'wall = 0'"),
        ("S 0 1\n0 1 0\n1 0 G", "in none of them"),
        ("#####\n#S.F#\n#####", "'goal = F'"),
        ("%%%%%\n% P.%\n%%%%%", "line 2, column 3: unknown cell 'P'.*'start = P'"),
        ("#####\n#A B#\n#####", "'goal = B'"),
        ("*****\n*S G*\n*****", r"line 1, column 1: .*'wall = \*'"),
        ("Sooo\noooo\noooG", "line 1, column 2: .*'floor = o'"),
        ("2 0 1\n1 0 3", "'start = 2'"),
        ("0 0 1\n1 0 0", "'start = 0,0'.*'goal ='"),
        ("start = 0,1\nS # G", r"line 1: the start \(0,1\) is a wall"),
        ("goal = 5,5\nS . .", "line 1: .*off the map"),
        ("wall = o\nfloor = o\nS o G", "line 2: 'o' is already given as wall"),
        ("5,6\n" + WALLED, "line 1: as a size this says 5×6, but the grid below is 4×6"),
        ("######\n#S  #\n#   G#\n######", "line 2, column 6: this row is too short"),
        (". . .\n. .\nS ? G\nmade by me", "line 2, column 3: this row is too short"),
        ("slip = 7\nS ? G", "line 1: slip must be"),
        ('rows = [\n"S.",\n".G"', "line 1: .*never closed"),
        ('rows = [\n"S..",\n"." * 3]', "line 3: a map is read, not run"),
        ('rows = [["S", "G"]] * 3', "line 1: a map is read, not run"),
        ('maps = {"a": ["SG"], "b": ["GS"]}', "2 maps"),
        ("noise: 0.2\nS G", "'slip = value'"),
        ("S\t.\t10,000", "line 1, column 3: '10,000' could mean 10000 or 10"),
        ("step_reward = -1,500\nS G", "line 1: step_reward: '-1,500' could mean -1500 or -1.5"),
    ],
)
def test_a_refusal_gives_the_first_cause_and_the_line_that_settles_it(text, message):
    with pytest.raises(QscopeError, match=message):
        parse_map(text)


@pytest.mark.parametrize(
    "text",
    ["S 0 0\n1 1 0\n1 1 G", "S 0 1\n0 1 0\n1 0 G", "S 0 1\n-1 0 G", "S . F", "S00\n110\n11G"],
)
def test_every_line_that_a_refusal_offers_settles_it(text):
    with pytest.raises(QscopeError) as refusal:
        parse_map(text)
    offers = re.findall(r"'(\w+ = [^']+)'", str(refusal.value))
    assert len({map_text(parse_map(f"{line}\n{text}").layout, {}) for line in offers}) > 1


@pytest.mark.parametrize(
    ("text", "cells"),
    [("0 S 1", [3, 1, 3]), ("2 2\nS .\n. .", [3, 3, 1, 0, 0, 0]), ("Map X\nS . 0", [1, 0, 3])],
)
def test_numbers_that_make_sense_as_rewards_stay_rewards(text, cells):
    layout = parse_map(text).layout
    assert (layout.cells.ravel().tolist(), layout.reading) == (cells, "")


@given(layouts(st.sampled_from([0.0, 1.0, 1.0, 2.0, 3.0, -1.0, 1.5, 1000.0])), st.booleans())
def test_whatever_is_painted_reads_back_with_no_note(layout, floorless):
    if floorless:
        cells = np.where(layout.cells == Cell.FLOOR, Cell.TERMINAL, layout.cells)
        layout = GridMap(cells, layout.rewards, layout.wind)
    text = map_text(layout, {})
    # Runs saved by earlier versions have no legend line.
    for read in (parse_map(text).layout, saved_layout(text.replace("reward = 0 1\n", ""))):
        assert read.same_as(layout)
        assert not read.reading


@given(st.lists(st.sampled_from([*"S01G#X ,\n\n[]'\"(", "wall = ", "start = ", "a = "])))
def test_any_mixture_is_read_or_refused(pieces):
    try:
        layout = parse_map("".join(pieces)).layout
    except QscopeError:
        return
    assert Cell.START in layout.cells


def test_a_maze_of_codes_has_its_value_and_keeps_json_clean(qscope):
    code, out, err = qscope("solve", CODES, "--json")
    assert (code, json.loads(out)["v"][0]) == (0, pytest.approx(0.9**5))
    assert err.count("0 as floor and 1 as a wall") == 1


@pytest.mark.parametrize(
    "line",
    ["solve", "train --until-solved", "sweep --vary alpha=0.1,0.2 --seeds 1 --steps 20 --jobs 1"],
)
def test_every_command_says_that_nothing_can_be_won(qscope, line):
    command, *options = line.split()
    code, out, err = qscope(command, SHUT, *options, "--json")
    assert code == 0
    assert json.loads(out)
    assert err.count("Nothing can be won") == 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("S . .", "no reward above 0"),
        ("S . L", "no reward above 0"),
        ("S C G", "no goal can be reached"),
        ("step_reward = -1\nH S # G", "no goal can be reached"),
        ("step_reward = -1\nS . .", "no end can be reached"),
        ("step_reward = -1\nS . 0", ""),
        ("step_reward = -2\nreward_on = arrival\nS . G", ""),
        ("jump = 0,0 to 0,2\nS # . G", ""),
        ("step_reward = 1\nS . L", ""),
    ],
)
def test_a_run_says_why_nothing_can_be_won(tmp_path, capsys, text, cause):
    (tmp_path / "m.txt").write_text(text)
    run = Run(tmp_path / "m.txt")
    assert [cause in each for each in run.remarks] == [True] * bool(cause)
    assert capsys.readouterr().err == "".join(f"qscope: {each}\n" for each in run.remarks)


def test_a_goal_painted_away_is_told_by_the_test_and_on_loading(tmp_path, capsys):
    run = Run("gridworld")
    run.edit(run.world.layout.painted([(0, 3)], Cell.FLOOR))
    run.solved()
    run.save(tmp_path / "r.qscope")
    Run.load(tmp_path / "r.qscope")
    assert capsys.readouterr().err.count("Nothing can be won") == 2


def test_the_window_tells_the_reading_and_never_calls_a_lost_cause_solved(open_window, tmp_path):
    (tmp_path / "m.lay").write_text(CODES)
    assert ".lay" in OPENS
    window = open_window(tmp_path / "m.lay")
    window.session.send(opening.offer_autosave)
    window.settle()
    assert "0 as floor and 1 as a wall" in window.text()
    window.session.send(
        lambda driver: editing.edit(driver, lambda old: old.painted([(2, 2)], Cell.WALL), object())
    )
    window.until(lambda: "Nothing can be won" in window.text())
    window.press("space")
    window.until(lambda: "No goal" in window.text())


@pytest.mark.parametrize(
    ("theirs", "ours"), [("livingReward", "step_reward"), ("noise", "slip"), ("discount", "gamma")]
)
def test_another_courses_name_for_a_setting_leads_to_ours(qscope, theirs, ours):
    assert f"did you mean '{ours}'" in qscope("solve", f"{theirs} = 0.5\nS G")[2]
    assert f"did you mean '{ours}'" in qscope("solve", "S G", "--set", f"{theirs}=0.5")[2]


def test_a_comma_that_could_mean_two_numbers_is_never_guessed(qscope):
    code, _, err = qscope("solve", "S G", "--set", "step_reward=20,000")
    assert (code, "could mean 20000 or 20" in err) == (2, True)
    assert "could mean 20000 or 20" in qscope("train", "S G", "--steps", "20.000")[2]
    with pytest.raises(QscopeError, match="write 20000, or part the values with semicolons"):
        split_values("5,20,000")
    assert split_values("32,128,0.001") == ["32", "128", "0.001"]
    reward = Setting("reward", "", 0.0, "", -1e6, 1e6)
    typed = "1,000,000", "1,000.5", "0,125", "12,5"
    assert [reward.parse(each) for each in typed] == [1e6, 1000.5, 0.125, 12.5]
    assert [reward.parse(reward.show(each)) for each in (-2e4, 1500.0, 1e6)] == [-2e4, 1500, 1e6]
