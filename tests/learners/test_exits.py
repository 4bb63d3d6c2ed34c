"""A terminal cell's one exit, α's round steps, and the older runs that have neither."""

import csv
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from own_rules import Q_LEARNING, written
from processes import ROOT
from saved_runs import go_to, same

from agents.schedule import Schedule, value_at
from simulator import Run
from simulator.cli import main
from simulator.evaluation.exact_solution import solve
from simulator.run.setup import set_up
from simulator.run.timeline import Timeline

GOAL, KEYS = "0,3", ("up", "exit", "right")
OLD_RACE = ROOT / "tests" / "saved" / "format-2-race.qscope"


def exit_by(run, key):
    run.place(GOAL)
    return run.step(key)


@pytest.mark.parametrize("agent", ["q-learning", "sarsa", "expected-sarsa", "own"])
@pytest.mark.parametrize(
    ("settings", "values"),
    [
        ({}, [0.5, 0.75, 0.875]),
        ({"trace_decay": 0.9}, [0.5, 0.75, 0.875]),
        ({"planning_steps": 1}, [1 - 0.5**2, 1 - 0.5**4, 1 - 0.5**6]),
        ({"alpha_schedule": "visits", "initial_q": 3}, [1, 1, 1]),
    ],
)
def test_an_exit_has_one_value_whichever_key_is_pressed(agent, settings, values, tmp_path):
    name = written(tmp_path, Q_LEARNING) if agent == "own" else agent
    run = Run("gridworld", name, **settings)
    for count, (key, value) in enumerate(zip(KEYS, values, strict=True), 1):
        step = exit_by(run, key)
        assert run.q_values(GOAL).tolist() == [value] * 4
        assert run.world.state_visits(run.learner.estimate().counts)[3] == count
        assert step.choice == "exit" and "other" not in step.equation.remark


def test_driving_there_from_the_start_keeps_alpha_at_a_half():
    run = Run("gridworld")
    way, seen = {"2,0": "up", "1,0": "up", "1,2": "up", "2,1": "left", "2,2": "up"}, []
    while len(seen) < 3:
        step = run.step(way.get(run.world.label(run.state), "right"))
        seen += [step.new] if step.reward == 1 else []
    assert seen == [0.5, 0.75, 0.875]
    run.train(200 - run.steps)
    assert run.settings["alpha"] == 0.5


def test_the_exports_name_the_exit_once(tmp_path):
    run = Run("rover")
    run.train(episodes=20)
    run.save(saved := tmp_path / "run.qscope")
    tables = {}
    for what in ("q", "steps"):
        main(["export", str(saved), str(out := tmp_path / f"{what}.csv"), "--what", what])
        tables[what] = list(csv.DictReader(out.read_text("utf-8-sig").splitlines()))
    assert [row["action"] for row in tables["q"]] == ["exit", *["left", "right"] * 4, "exit"]
    assert sum(int(row["visits"]) for row in tables["q"]) == run.steps
    assert (tables["steps"][-1]["action"], tables["steps"][-1]["choice"]) == ("exit", "exit")


def test_the_equation_uses_the_round_alpha_that_the_slider_shows():
    falling = {"alpha_schedule": "exponential", "alpha_end": 0.01, "alpha_steps": 300}
    run, used = Run("gridworld", **falling), set()
    for _ in range(310):
        shown, step = run.settings["alpha"], run.step()
        assert shown == float(f"{shown:.2g}")
        assert step.new == step.old + shown * step.td_error
        used.add(shown)
    assert {0.5, 0.49, 0.1, 0.01} <= used


@given(st.integers(11, 100), st.floats(0, 0.1), st.booleans())
def test_a_rounded_schedule_falls_close_above_the_smooth_one(percent, end, exponential):
    smooth = Schedule(percent / 100, end, 0, 50, exponential)
    values = [value_at(smooth._replace(rounded=True), step) for step in range(51)]
    assert (values[0], values[-1]) == (smooth.start, end)
    assert all(earlier >= later for earlier, later in pairwise(values))
    for step, value in enumerate(values):
        assert 1 - 1e-12 <= (value + 1e-99) / (value_at(smooth, step) + 1e-99) <= 1.1 + 1e-12


def test_an_older_run_learns_as_it_did_until_it_is_reset(tmp_path):
    Run.load(OLD_RACE).save(path := tmp_path / "again.qscope")
    fork = Run.load(path)
    for run in (fork, fork.saved_rival):
        assert not run.world.exits.any()
    original = fork.saved_rival
    assert original.settings["alpha"] == pytest.approx(0.5 * 0.02 ** (original.steps / 40_000))
    line = Timeline(Run.load(path))
    assert all(line.reaches(step) for step in (1, line.end - 1))
    go_to(line, line.end - 1)
    go_to(line, line.end)
    same(line.run, fork)
    reset = Run(set_up("gridworld", None, 0, {}).following(fork.setup))
    assert reset.world.is_exit(3) and all(reset.setup.conventions)


def value_iteration(rows):
    """CS188's, on a grid of rewards, "." and "#", with γ 0.9 and slip 0.2."""
    cells = {(r, c): x for r, row in enumerate(rows) for c, x in enumerate(row) if x != "#"}
    v = dict.fromkeys(cells, 0.0)

    def after(r, c, down, right):
        return v.get((r + down, c + right), v[r, c])

    for _ in range(300):
        v = {
            at: cell if cell != "." else 0.9 * max(
                0.8 * after(*at, y, x) + 0.1 * after(*at, x, y) + 0.1 * after(*at, -x, -y)
                for y, x in ((0, 1), (1, 0), (0, -1), (-1, 0))
            )
            for at, cell in cells.items()
        }  # fmt: skip
    return list(v.values())


CHASM = ["#", *[-100] * 5, "#"]
GRIDS = {
    "bridge": ([CHASM, [1, *".....", 10], CHASM], -17.28),
    "discount": ([".....", ".#...", [".", "#", 1, "#", 10], ".....", [-10] * 5], 2.93),
}


@pytest.mark.parametrize("name", GRIDS)
def test_the_bridge_and_discount_grids_have_their_known_values(name):
    (rows, start_value), run = GRIDS[name], Run(f"gridworld:{name}")
    exact = solve(run.world, run.settings["gamma"])
    assert_allclose(np.max(exact.q[run.world.states], axis=1), value_iteration(rows), atol=1e-9)
    assert exact.best_return == pytest.approx(start_value, abs=0.005)
