"""Map files as people write them, and as Qscope does."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from maps import layouts

from simulator import QscopeError, Run
from simulator.run.setup import set_up
from simulator.worlds.gridmap import Cell
from simulator.worlds.gridworld.mapfile import map_text, parse_map, read_map
from simulator.worlds.source import Source

PLAIN = ". . 2.5\n# . .\nS C -1\n"
REWARDS = st.floats(-1e6, 1e6)
VALUES = st.fixed_dictionaries(
    {
        "gamma": st.floats(0, 1),
        "slip": st.floats(0, 1),
        "step_reward": REWARDS,
        "edge_reward": REWARDS,
        "reward_on": st.sampled_from(["leaving", "arrival"]),
        "max_steps": st.integers(1, 10**8),
        "random_starts": st.booleans(),
    }
)


@pytest.fixture
def saved(tmp_path):
    def save(content):
        path = tmp_path / "my map.txt"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@given(layouts(REWARDS), VALUES)
def test_any_map_survives_saving(layout, values):
    read = parse_map(map_text(layout, values | {"epsilon": 0.3}))
    assert read.layout.same_as(layout)
    assert read.settings == values


@pytest.mark.parametrize("text", ["-1\nS\n0.5\n", "S\n-12\n", "1 -2 1e-07\nS .     .\n", "S\n"])
def test_awkward_shapes_are_written_as_they_were_read(text):
    assert map_text(parse_map(text).layout, {}).split() == text.split()


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff.,.,2.5\r\n#,.,.\r\nS,C,-1\r\n,,\r\n",
        ",,\n,,2.5\nw,,\na,c,l",
        "Room 12 east;;\n;;\n_;_;2,5\n#;_;_\nS;C;−1,0\n",
        "The small map\n\nF\tF\t+2,50\nW\tF\tF\nS\tC\tL\n",
        "# my own note\n  -  -  2.5 \n\n  #  -  -\n  S  C  –1\t\n",
        '".", ".", "2.5"\n"#", ".", "."\n"S", "C", "-1"\n',
        "sep=,\n,.,.,2.5,\n,#,.,.,\n,S,C,-1,\n",
        PLAIN.replace(" ", "\u00a0").replace("\n", "\r"),
    ],
)
def test_other_ways_of_writing_a_map_read_the_same(saved, text):
    assert read_map(saved(text)).layout.same_as(parse_map(PLAIN).layout)


def test_letters_need_no_separator_and_blank_rows_inside_are_floor():
    letters = parse_map("Small world\nsfg\n---\nh#l")
    assert letters.layout.same_as(parse_map("S,,1\n,,\n0,#,-1").layout)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (". G", "no start"),
        ("", "no grid"),
        (". inf\nS .", "line 1, column 2: .*not finite"),
        (". 1e9\nS .", "line 1, column 2: a reward must"),
        (". . 1\n. . .\nS .", "line 3, column 3: .*too short"),
        (". . 1 .\n. . .\nS . .", "line 1, column 4: .*too long"),
        ("S..1", "line 1, column 4: a number needs separators"),
        (". q 1\nS . .", "line 1, column 2: unknown cell 'q'"),
        ("o o 1\nS . .", "line 1, column 1: unknown cell 'o'"),
        ("ooG\nS..", "line 1, column 1: unknown cell 'o'"),
        (",,goal\nS,,", "line 1, column 3: unknown cell 'goal'"),
        ("#REF!,,\nS,,", "line 1, column 1: unknown cell"),
        (".,.,1\nS . .", "line 1, column 1: unknown cell"),
        ("S,.,1\nmade by me", "line 2, column 1: .*Notes go above"),
        ("gamma = 2\nS G", "line 1: gamma must be from 0 to 1"),
        ("slip: 0.2\nS,G", "line 1: write a setting as 'slip = value'"),
        ("slip = 0\nslip = 1\nS G", "line 2: slip is set twice"),
        ("wind = 1\nS G", "line 1: wind needs a number for each of the 2"),
        ("wind = 1 0.5\nS G", "line 1: wind takes a whole number"),
        ("jump = 0,0 to 4,4\nS G", "line 1: .*off the map"),
        ("jump = far\nS G", "line 1: write a jump as"),
        ("gama = 0.5\nS G", "did you mean 'gamma'"),
        ("epsilon = 7\nS G", "epsilon must be"),
        pytest.param("S G".encode("utf-16"), "not UTF-8", id="utf-16"),
        pytest.param("S\n" * 301, "300×300", id="tall"),
        pytest.param("S" * 301, "300×300", id="wide"),
        pytest.param("S" * 9_000_000, "too large", id="huge"),
    ],
)
def test_a_fault_is_named_with_its_place(saved, content, message):
    with pytest.raises(QscopeError, match=rf"my map\.txt.*{message}"):
        Run(saved(content))


def test_what_is_not_a_file_is_refused(tmp_path):
    with pytest.raises(QscopeError, match="a folder"):
        Run(tmp_path)
    with pytest.raises(QscopeError, match="no such map file"):
        Run(str(tmp_path / "lost.txt"))


@given(st.text('S.#G1-,;\t \n"=x\0', max_size=25))
def test_any_text_is_read_or_refused(text):
    try:
        layout = parse_map(text).layout
    except QscopeError:
        return
    assert Cell.START in layout.cells


def test_a_files_settings_are_defaults_for_world_and_agent(saved):
    path = saved('"Step reward = -0,5",,\nepsilon = 0.25,,\nbatch = 16\ngamma = 0.5\nS,.,G')
    run = Run(path, gamma=0.7)
    expected = {"step_reward": -0.5, "slip": 0, "gamma": 0.7, "epsilon_schedule": "constant"}
    assert expected.items() <= run.settings.items()
    assert (run.world.title, run.world.settings["gamma"].default) == ("my map.txt", 0.5)
    assert set_up(path, "dqn", 0, {}).values["batch"] == 16


def test_a_setup_builds_its_world_again_without_the_file(saved):
    path = saved("slip = 0.3\nwind = 0 1 0\n" + PLAIN)
    first = set_up(path, None, 0, {})
    path.unlink()
    again = Run(Source.from_json(json.loads(json.dumps(first.source.to_json()))))
    assert again.setup.values == first.values
    assert again.world.layout.same_as(first.world.layout)
    edited = first.world.layout.resized(5, 5)
    assert set_up(first.source, None, 0, {}, edited).values["slip"] == 0.3
    assert set_up(str(path), None, 0, {}, edited).world.layout is edited
