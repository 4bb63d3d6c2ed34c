"""The presets against their published answers, `qscope solve`, and defaults that learn."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose
from reference import BERKELEY_V, ROVER_Q, RUSSELL_NORVIG_V

from simulator import QscopeError, Run
from simulator.cli import main
from simulator.evaluation import exact
from simulator.learners.table.defaults import extent
from simulator.run.setup import set_up
from simulator.worlds import make_world
from simulator.worlds.gridmap import Cell
from simulator.worlds.gridworld.world import Gridworld
from simulator.worlds.presets import PRESETS, presets_of

GRIDS = [preset.name for preset in presets_of("gridworld")]


@pytest.fixture
def result(capsys):
    def call(*words):
        main([*map(str, words), "--json"])
        out, call.err = capsys.readouterr()
        return json.loads(out)

    return call


@pytest.mark.parametrize(
    ("name", "first_values", "tolerance"),
    [
        ("gridworld", BERKELEY_V, 5e-5),
        ("gridworld:berkeley", BERKELEY_V, 5e-5),
        ("gridworld:russell-norvig", RUSSELL_NORVIG_V, 5e-4),
        ("gridworld:5x5", [21.98, 24.42, 21.98, 19.42, 17.48], 5e-3),
        ("gridworld:frozen-lake", [0.5420, 0.4988, 0.4707, 0.4569], 5e-5),
    ],
)
def test_published_values(result, name, first_values, tolerance):
    assert_allclose(result("solve", name)["v"][: len(first_values)], first_values, atol=tolerance)


@pytest.mark.parametrize(
    ("name", "start", "best"),
    [("cliff", "3,0", -13), ("windy", "3,0", -15), ("maze", "2,0", 0.95**13)],
)
def test_published_shortest_ways(result, name, start, best):
    solved = result("solve", f"gridworld:{name}")
    assert solved["v"][solved["states"].index(start)] == pytest.approx(best)


def test_the_random_policy_on_the_five_by_five():
    values = exact.policy_values(make_world("gridworld:5x5").model, np.full((25, 4), 0.25), 0.9)
    assert_allclose(values[:5], [3.31, 8.79, 4.43, 5.32, 1.49], atol=5e-3)


@pytest.mark.parametrize(("gamma", "slip"), ROVER_Q)
def test_solve_the_rover(result, gamma, slip):
    solved = result("solve", "rover", "--set", f"gamma={gamma}", "--set", f"slip={slip}")
    assert (solved["states"], solved["actions"]) == (list("123456"), ["left", "right"])
    assert_allclose(solved["q"][1:-1], ROVER_Q[gamma, slip], atol=5e-3)


@pytest.mark.parametrize("name", ["frozen-lake", "frozen-lake-8x8"])
def test_the_lakes_are_gymnasiums(name):
    from gymnasium.envs.toy_text.frozen_lake import MAPS

    layout, signs = make_world(f"gridworld:{name}").layout, MAPS["8x8" if "8" in name else "4x4"]
    assert (layout.cells == Cell.TERMINAL).ravel().tolist() == [s in "HG" for s in "".join(signs)]


@pytest.mark.parametrize(
    ("text", "start_value", "explanation"),
    [
        ("S . # G", 0, "No terminal cell can be reached"),
        ("step_reward = -1\nS # G", -10, "No terminal cell can be reached"),
        ("gamma = 1\nS # G", 0, "No terminal cell can be reached"),
        ("gamma = 1\nstep_reward = -1\nS # G", None, "−∞"),
        ("gamma = 1\nstep_reward = 1\nS . G", None, "pays for ever"),
    ],
)
def test_maps_with_no_way_out_get_an_answer(result, tmp_path, text, start_value, explanation):
    path = tmp_path / "shut.txt"
    path.write_text(text)
    assert result("solve", path)["v"][0] == pytest.approx(start_value)
    assert explanation in result.err
    assert bool(result.err) == bool(explanation)
    assert result("train", path, "--until-solved")["solved"] is (start_value is not None)


def test_the_table_tells_tiny_values_apart_and_shows_ties(capsys, tmp_path):
    path = tmp_path / "far.txt"
    path.write_text("gamma = 0.1\nS" + "." * 30 + "\n" + "." * 30 + "G")
    main(["solve", str(path)])
    assert capsys.readouterr().out.splitlines()[1].endswith("1.0e−31  right or down")


def test_solve_refuses_a_continuous_world(capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["solve", "pendulum"])
    assert "continuous" in capsys.readouterr().err


def test_presets_are_listed_and_the_first_is_the_default(result):
    assert [each["name"] for each in result("list")["presets"]] == list(PRESETS)
    assert GRIDS[0] == "gridworld"
    assert make_world("gridworld").layout.same_as(Gridworld().layout)
    assert make_world("Gridworld:Cliff").settings["step_reward"].default == -1
    assert Run("gridworld:cliff").settings["epsilon_end"] == 0.1


@pytest.mark.parametrize(
    ("name", "mend"),
    [("gridworld:clif", "'cliff'"), ("windy", "'gridworld:windy'"), ("rover:x", "no presets")],
)
def test_a_wrong_preset_gets_a_suggestion(name, mend):
    with pytest.raises(QscopeError, match=mend):
        make_world(name)


@pytest.mark.parametrize(("rows", "columns"), [(3, 3), (4, 9), (20, 6), (300, 300)])
def test_every_cell_of_a_random_maze_can_be_reached(rows, columns):
    world = Run("gridworld:random-maze", maze_rows=rows, maze_columns=columns).world
    assert world.layout.shape == (rows, columns)
    assert extent(world.model)[0] == len(world.states)


def test_a_random_maze_follows_its_own_seed_unless_it_was_edited():
    name = "gridworld:random-maze"
    first, same, other = (
        Run(name, seed=seed, maze_seed=maze).world.layout for seed, maze in ((0, 4), (1, 4), (0, 5))
    )
    assert first.same_as(same)
    assert not first.same_as(other)
    assert set_up(name, None, 0, {"maze_seed": 4}, other).world.layout is other


@pytest.mark.parametrize("length", [3, 30])
def test_a_rover_of_any_length_is_learned(result, length):
    trained = result("train", "rover", "--set", f"length={length}", "--until-solved")
    assert (len(trained["states"]), trained["solved"]) == (length, True)


@pytest.mark.parametrize("name", GRIDS)
def test_the_defaults_solve_every_preset_and_it_stays_solved(result, name):
    reached = stayed = 0
    for seed in range(10):
        reached += result("train", name, "--seed", seed, "--until-solved")["solved"]
        run = Run(name, seed=seed)
        run.train(max(30 * run.setup.tuning.effort, 500_000))
        stayed += run.solved()
    assert min(reached, stayed) >= 9


def test_the_defaults_grow_with_a_users_map(result, tmp_path):
    path = tmp_path / "field.txt"
    path.write_text("\n".join(["S" + "." * 29, *["." * 30] * 28, "." * 29 + "G"]))
    assert result("train", path, "--until-solved")["solved"]
