"""A learner with no Q and no ε needs one file and one line, and then works everywhere."""

import math
import os
import shutil

import numpy as np
import pygame
import pytest
from actor_critic import SMALL_CRITIC
from click.testing import CliRunner
from exports import frames_of, rows_of, words_of
from gestures import arrived, drop, go_back, script
from processes import ROOT, SUPPORT, output_of

from simulator import Run
from simulator.cli import qscope
from simulator.common.errors import QscopeError
from simulator.learners import AGENTS
from simulator.ui.panels.insets import INSETS

NAME = SMALL_CRITIC.name
WORLDS = ["gridworld", "pendulum"]


@pytest.fixture(autouse=True)
def registered(monkeypatch):
    monkeypatch.setitem(AGENTS, NAME, SMALL_CRITIC)


def same_actor(view, run):
    return np.array_equal(view.policy.arrays()["actor"], run.learner.actor)


def learned(open_window, world, steps=300):
    window = open_window(world, NAME, speed=2000)
    window.play_until(lambda: window.run.steps > steps)
    return window


def test_it_learns_the_way_to_the_goal(tmp_path):
    (tmp_path / "corridor.txt").write_text("-1 . S . . . 1\n")
    run = Run(str(tmp_path / "corridor.txt"), NAME)
    assert "epsilon" not in run.settings
    assert run.learner.estimate() is None
    assert not run.solved()
    run.train(2000)
    assert run.solved()
    assert run.policy()(run.state) == [each.name for each in run.world.actions].index("right")


@pytest.mark.parametrize("world", WORLDS)
def test_single_steps_give_the_numbers_of_training(world):
    run = Run(world, NAME)
    steps = [run.step() for _ in range(50)]
    assert np.array_equal(run.learner.actor, script(world, 50, NAME).learner.actor)
    assert all(step.choice in ("sampled", "exit") and math.isnan(step.new) for step in steps)
    assert "drawing from its chances" in steps[0].story


def test_its_settings_change_as_it_goes():
    run = script("gridworld", 100, NAME)
    run.set(gamma=0.5, alpha=0.3)  # it has no schedule for α to stop
    run.train(100)
    assert (run.learner.gamma, run.learner.alpha, run.steps) == (0.5, 0.3, 200)


def test_it_goes_on_in_an_edited_map(tmp_path):
    (tmp_path / "short.txt").write_text("S . 1\n")
    (tmp_path / "long.txt").write_text("S . . . 1\n")
    run = script(str(tmp_path / "short.txt"), 100, NAME)
    before = run.learner.actor[0].copy()
    run.edit(Run(str(tmp_path / "long.txt")).world.layout)
    assert before.any()
    assert np.array_equal(run.learner.actor[0], before)
    run.train(500)
    assert run.learner.actor[3].any()


def test_what_it_lacks_is_refused_in_words():
    run = Run("gridworld", NAME)
    for ask in (lambda: run.q_values(run.state), run.explore_again, lambda: run.set(epsilon=0.1)):
        with pytest.raises(QscopeError):
            ask()


def test_it_stops_with_a_reason_when_it_diverges():
    run = Run("gridworld", NAME)
    run.learner.critic[:] = math.nan
    with pytest.raises(QscopeError, match="step 1: its numbers are no longer finite"):
        run.train(10)


@pytest.mark.parametrize("world", [*WORLDS, "rover", "lander", "helicopter", "gym:Taxi-v4"])
def test_every_view_draws(open_window, world):
    window = learned(open_window, world, steps=100)
    window.press("n", "left")
    assert "TD error" in window.text()
    insets = [each.name for each in INSETS if each.applies(window.run)]
    for clicks in [[view] for view in window.painter.views()] + [
        ["inset", f"menu {name}"] for name in insets
    ]:
        window.click(*clicks)
        window.move(window.painter.area.center)
        assert not {"nan", "ε"} & set(window.text().split()), clicks


@pytest.mark.parametrize("world", WORLDS)
def test_its_sliders_can_be_dragged(open_window, world):
    window = learned(open_window, world)
    before = window.run.settings
    for name in ("gamma", "alpha"):
        window.drag(window.along(name, 0.6), window.along(name, 0.3))
        assert window.run.settings[name] != before[name]
    assert "Relearn" not in window.text()
    steps = window.run.steps
    window.play_until(lambda: window.run.steps > steps + 50)


@pytest.mark.parametrize("world", WORLDS)
def test_it_rewinds_and_forks(open_window, world):
    window = learned(open_window, world)
    end = window.run.steps
    go_back(window, 0.3)
    forked_at = window.run.steps
    assert forked_at < end
    fork = script(world, forked_at, NAME)
    assert same_actor(window.run, fork)
    window.press("f")
    window.enter("gamma", 0.5)
    window.play_until(lambda: window.run.steps > forked_at + 200)
    fork.set(gamma=0.5)
    fork.train(window.run.steps - forked_at)
    assert same_actor(window.run, fork)
    assert same_actor(window.run.rival, script(world, window.run.rival.steps, NAME))


@pytest.mark.parametrize("world", WORLDS)
def test_it_is_saved_and_goes_on(open_window, world, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    window = learned(open_window, world)
    window.until(lambda: window.run.evaluations)
    steps = window.run.steps
    window.press("s", mod=pygame.KMOD_CTRL)
    window.press("return")
    window.until(lambda: "Saved" in window.text())
    (path,) = tmp_path.glob("*.qscope")
    run = Run.load(path)
    run.train(100)
    assert np.array_equal(run.learner.actor, script(world, steps + 100, NAME).learner.actor)
    window.click("Rover")
    drop(window, path)
    arrived(window)
    assert same_actor(window.run, script(world, steps, NAME))
    assert window.run.evaluations


@pytest.mark.parametrize("world", WORLDS)
def test_it_exports_all_but_q_values(world, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run = script(world, 400, NAME, max_steps=20)
    run.save("run.qscope")

    def export(name, what):
        arguments = ["export", "run.qscope", name, "--what", what]
        assert CliRunner().invoke(qscope, arguments, catch_exceptions=False).exit_code == 0
        return tmp_path / name

    assert len(rows_of(export("episodes.csv", "episodes"))) == run.episodes
    steps = rows_of(export("steps.csv", "steps"))
    assert steps
    assert all("nan" not in row.values() for row in steps)
    assert any("Small critic" in each for each in words_of(export("curves.svg", "curves")))
    assert len(frames_of(export("episode.gif", "episode"))) > 1
    with pytest.raises(QscopeError, match="learns no Q values"):
        export("q.csv", "q")


@pytest.mark.parametrize("world", WORLDS)
def test_the_commands_report_on_it(world, tmp_path):
    path = str(tmp_path / "run.qscope")
    train = ["train", world, "--agent", NAME, "--steps", "200"]
    for arguments in ([*train, "--save", path], [*train, "--json"], ["evaluate", path]):
        result = CliRunner().invoke(qscope, arguments, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        assert "nan" not in result.output.lower().split()


def test_built_in_by_one_line_it_is_swept_by_other_processes(tmp_path):
    package = tmp_path / "simulator"
    shutil.copytree(ROOT / "simulator", package, ignore=shutil.ignore_patterns("*.nb[ci]"))
    shutil.copy(SUPPORT / "actor_critic.py", package / "learners")
    registry = package / "learners" / "__init__.py"
    text = registry.read_text("utf-8").replace("  DQN,", "  DQN, SMALL_CRITIC,")
    registry.write_text(f"from .actor_critic import SMALL_CRITIC\n{text}", "utf-8")
    sweep = f"sweep gridworld --agent {NAME} --vary alpha=0,0.5 --seeds 2 --steps 1500 --jobs 2"
    output_of(
        "-m", "simulator", *sweep.split(), "--out", "swept",
        cwd=tmp_path, PYTHONPATH=os.pathsep.join([str(tmp_path), str(ROOT)]),
    )  # fmt: skip
    trials = rows_of(tmp_path / "swept" / "trials.csv")
    assert len(trials) == 4
    for trial in trials:
        run = script("gridworld", 1500, NAME, seed=int(trial["seed"]), alpha=trial["alpha"])
        assert int(trial["episodes"]) == run.episodes
