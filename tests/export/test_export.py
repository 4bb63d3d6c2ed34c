"""Exports are read back and compared with the runs that they came from."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from exports import column, frames_of, rows_of, words_of
from matplotlib.figure import Figure
from processes import ROOT

from simulator import Run
from simulator.cli import main
from simulator.engine.history import NEWEST
from simulator.evaluation.greedy import evaluate_policy
from simulator.export.gif import together, write_gif
from simulator.export.kinds import KINDS
from simulator.export.shades import Shades
from simulator.run.experiment import Experiment
from simulator.run.saving.saved import Notes
from simulator.run.timeline import Timeline
from simulator.ui.offscreen import film


def trained(world, steps, agent=None, **settings):
    run = Run(world, agent, seed=3, **settings)
    run.advance(steps)
    return run


@pytest.fixture
def export(tmp_path, capsys):
    def export_one(run, name, what=None, *options):
        run.save(tmp_path / "run.qscope")
        arguments = ["export", str(tmp_path / "run.qscope"), str(tmp_path / name), "--json"]
        main([*arguments, *options] + ["--what", what] * bool(what))
        return tmp_path / name, json.loads(capsys.readouterr().out)["notes"]

    return export_one


def test_episodes_are_those_stepped_through(export):
    run, total, expected = Run("gridworld", step_reward=-0.25), 0, []
    while run.episodes < 5:
        step = run.step()
        total += step.reward
        if step.ending:
            expected.append((run.episodes, run.steps, total, step.ending))
            total = 0
    path, notes = export(run, "out.csv")
    found = [
        (int(row["episode"]), int(row["end_step"]), float(row["return"]), row["ending"])
        for row in rows_of(path)
    ]
    assert (found, notes) == (expected, [])


def test_older_episodes_are_each_counted_once(export):
    run = trained("rover", 60_000, length=3, left_reward=7, right_reward=7)
    path, notes = export(run, "out.csv")
    rows = rows_of(path)
    counts = column(rows, "episodes_in_row")
    assert run.episodes > NEWEST and f"of {run.episodes:,} episodes" in notes[0]
    assert np.cumsum(counts).tolist() == column(rows, "episode")
    assert sum(counts) == run.episodes and max(counts) > 1
    assert np.dot(counts, column(rows, "length")) == pytest.approx(run.record.last_step)
    assert set(column(rows, "return")) == {7}


def test_q_of_the_rover_has_the_lectures_answer(export):
    run = trained("rover", 50)
    rows = rows_of(export(run, "out.csv", "q")[0])
    assert column(rows, "q_star")[1:9] == pytest.approx([50, 12.5, 25, 6.25, 12.5, 10, 6.25, 20])
    assert column(rows, "q") == [q for state in "123456" for q in run.q_values(state)][1:-1]
    assert sum(column(rows, "visits")) == 50


@pytest.mark.parametrize("agent", ["q-learning", "dqn"])
def test_q_of_a_continuous_world_is_the_runs_at_each_row(export, agent):
    run = trained("pendulum", 300, agent)
    path, notes = export(run, "out.csv", "q")
    rows = rows_of(path)
    for first in range(0, len(rows), 3 * 17):
        state = [float(rows[first][axis.symbol]) for axis in run.world.axes]
        assert column(rows[first : first + 3], "q") == pytest.approx(run.q_values(state), abs=1e-4)
    assert notes and (agent == "dqn" or sum(column(rows, "visits")) == 300)


@pytest.mark.parametrize(
    ("world", "agent"), [("gridworld", "sarsa"), ("pendulum", "q-learning"), ("rover", "dqn")]
)
def test_steps_are_those_taken_with_changes_on_the_way(export, world, agent):
    run = trained(world, 200, agent)
    run.set(gamma=0.8)
    run.train(episodes=1)
    steps = [run.step(1)]
    while not steps[-1].ending:
        run.set(alpha=0.01 + 0.0001 * len(steps))
        steps.append(run.step())
    path, notes = export(run, "out.csv", "steps")
    rows = rows_of(path)
    for name in ("reward", "old", "target", "td_error", "new"):
        assert column(rows, name) == [getattr(step, name) for step in steps]
    assert [row["choice"] for row in rows] == [step.choice for step in steps]
    terms = [column(rows, name) for name in rows[0] if name.startswith("reward_")]
    assert np.sum(terms, axis=0) == pytest.approx(column(rows, "reward"))
    assert (notes, rows[0]["choice"], int(rows[-1]["step"])) == ([], "user", run.steps)


def test_steps_of_an_unfinished_episode(export):
    path, notes = export(trained("gridworld:windy", 5), "out.csv", "steps")
    assert column(rows_of(path), "step") == [1, 2, 3, 4, 5] and "No episode has" in notes[0]


def test_a_run_that_does_not_replay_is_filmed_by_its_stored_states(export, capsys, monkeypatch):
    run = Run("gridworld", step_reward=-0.1)
    run.learner.rng.random(9)  # which no log records
    run.train(episodes=4)
    shown, still = {}, film._Studio.still

    def record(studio, caption, seconds):
        shown[caption] = studio.timeline.run.learner.table.q.copy()
        return still(studio, caption, seconds)

    monkeypatch.setattr(film._Studio, "still", record)
    export(run, "out.gif", "learning")
    assert np.array_equal(shown[f"Step {run.steps} of {run.steps}"], run.learner.table.q)
    assert list(shown) == [f"Step {step} of {run.steps}" for step in (0, run.steps)]
    with pytest.raises(SystemExit):
        export(run, "out.csv", "steps")
    assert "cannot be taken again here" in capsys.readouterr().err


def test_curves_name_the_run_and_show_its_notes(export, monkeypatch):
    run = trained("gridworld", 500)
    run.set(gamma=0.5)
    run.advance(500)
    evaluation = evaluate_policy(run.world, run.learner.policy(), 0.5, 0, run.steps)
    monkeypatch.setattr(Run, "notes", Notes((evaluation,), np.array([[0, 1], [1000, 0.2]])))
    words = "\n".join(words_of(export(run, "out.svg")[0]))
    for expected in (
        "Q-learning on gridworld", "γ = 0.5", "seed 3", "γ 0.9 → 0.5", "greedy policy",
        "distance from Q*", "best possible",
    ):  # fmt: skip
        assert expected in words


def test_heatmap_has_the_values(export):
    words = words_of(export(trained("rover", 20, "value-iteration"), "out.svg", "heatmap")[0])
    assert {"50.0", "25.0", "12.5", "20.0", "+100", "+40"} <= set(words)
    assert "never tried" not in words


def test_never_visited_is_unlike_zero():
    zero, unknown = Shades(np.array([-1.0, 1])).of(np.zeros(2), np.array([True, False]))
    assert (zero[3], unknown[3]) == (1, 0)


@pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind.name)
@pytest.mark.parametrize(
    ("world", "agent"), [("gridworld", "policy-iteration"), ("lander", "q-learning")]
)
def test_every_kind_of_a_run_that_has_not_begun(export, kind, world, agent):
    run = Run(world, agent, max_steps=3)
    if kind.applies(run.world, run.setup.agent):
        assert export(run, f"out{kind.suffixes[0]}", kind.name)[0].stat().st_size


def test_gif_frames_come_back_as_written(tmp_path):
    first = np.random.default_rng(0).integers(0, 6, (20, 30, 3), np.uint8) * 50
    second = first.copy()
    second[5:9, 7:20:2] = 1, 2, 3
    write_gif(tmp_path / "out.gif", [(first, 0.04), (second, 0.5), (second, 2)])
    pictures, durations = zip(*frames_of(tmp_path / "out.gif"), strict=True)
    assert np.array_equal(pictures, [first, second, second]) and durations == (40, 500, 2000)


def test_the_shorter_of_two_films_keeps_its_last_frame():
    def film_of(*frames):
        return [(np.full((1, 1, 3), shade), seconds) for shade, seconds in frames]

    both = together([film_of((1, 0.04), (2, 2)), film_of((3, 0.04), (4, 0.04), (5, 2))])
    found = [(pixels[0, :, 0].tolist(), seconds) for pixels, seconds in both]
    assert found == [([1, 3], 0.04), ([2, 4], 0.04), ([2, 5], 2)]


def test_an_episode_is_filmed_in_real_time(export):
    run = Run("pendulum:swing-up", "q-learning", max_steps=10)
    frames = frames_of(export(run, "out.gif")[0])
    moving = sum(duration for _, duration in frames[:-1]) / 1000
    assert 0 < moving - 10 * run.world.step_seconds < 0.5
    assert frames[0][0].shape[1] == 720 and not np.array_equal(frames[0][0], frames[9][0])


def test_learning_is_filmed_with_no_display(tmp_path):
    trained("gridworld", 2000).save(tmp_path / "run.qscope")
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER", "PYGAME_HIDE_SUPPORT_PROMPT")
    command = [sys.executable, "-m", "simulator", "export", tmp_path / "run.qscope"]
    command += [tmp_path / "out.gif", "--what", "learning", "--json"]
    environment = {name: value for name, value in os.environ.items() if name not in hidden}
    done = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert json.loads(done.stdout)["notes"] == [] and len(frames_of(tmp_path / "out.gif")) > 20


def test_a_film_reports_its_progress(tmp_path):
    shares, experiment = [], Experiment({"": Timeline(trained("rover", 300))})
    film.film_learning(experiment, tmp_path / "out.gif", shares.append)
    assert len(set(shares)) > 10 and shares == sorted(shares) and 0.9 < shares[-1] <= 1


@pytest.mark.parametrize(
    ("name", "what", "expected"),
    [
        ("out.pdf", None, "must end in .csv or .png or .svg or .gif"),
        ("out.csv", "heatmap", "must end in .png or .svg"),
        ("out.png", "heatmp", "did you mean 'heatmap'"),
        ("out.csv", "steps", "try --what episodes or q"),
        ("nowhere/out.csv", None, "cannot be written"),
    ],
)
def test_mistakes_get_one_line_and_no_file(export, tmp_path, capsys, name, what, expected):
    with pytest.raises(SystemExit) as stopped:
        export(Run("rover", "value-iteration"), name, what)
    out, error = capsys.readouterr()
    assert (stopped.value.code, out, error.count("\n")) == (2, "", 1) and expected in error
    assert [path.name for path in tmp_path.iterdir()] == ["run.qscope"]


def test_the_file_that_an_export_replaces_is_kept(tmp_path, capsys):
    trained("rover", 50).save(tmp_path / "run.qscope")
    (tmp_path / "map.csv").write_text("S,.,1")
    command = ["export", str(tmp_path / "run.qscope"), str(tmp_path / "map.csv")]
    main([*command, "--json"])
    kept = Path(json.loads(capsys.readouterr().out)["earlier"])
    assert kept.read_text() == "S,.,1" and rows_of(tmp_path / "map.csv")
    main([*command, "--what", "q"])
    assert f"kept as {tmp_path / 'map.earlier-2.csv'}" in capsys.readouterr().out


@pytest.fixture
def figures(monkeypatch):
    """Each figure that is written."""
    written, save = [], Figure.savefig
    monkeypatch.setattr(
        Figure, "savefig", lambda figure, *a, **k: (written.append(figure), save(figure, *a, **k))
    )
    return written


def lines_of(figure, label):
    return [line for line in figure.axes[0].lines if line.get_label().startswith(label)]


def with_tests(run, steps, gap):
    evaluations = []
    for _ in range(steps // gap):
        run.advance(gap)
        evaluations.append(evaluate_policy(run.world, run.learner.policy(), 1, 0, run.steps))
    return evaluations


def test_the_cliffs_curve_by_episode(export, figures, monkeypatch):
    run = Run("gridworld:cliff", "sarsa", epsilon=0.1, alpha=0.5)
    evaluations = with_tests(run, 6000, 250)
    monkeypatch.setattr(Run, "notes", Notes(tuple(evaluations)))
    run.set(alpha=0.1)
    marked = run.episodes
    run.train(episodes=20)
    export(run, "out.png", "curves", "--axis", "episodes")
    (axes,) = figures[0].axes
    assert (axes.get_xlabel(), axes.get_xlim()) == ("Episodes", (0, run.episodes))
    assert axes.get_ylabel() == "Discounted return" and -300 < axes.get_ylim()[0] < -50
    assert lines_of(figures[0], "running mean")[0].get_xdata()[-1] == run.episodes
    assert marked <= next(text.xy[0] for text in axes.texts if "→" in text.get_text()) < marked + 1
    tests = np.concatenate([line.get_xydata() for line in lines_of(figures[0], "greedy policy")])
    shown = [each for each in evaluations if each.means["discounted"] > axes.get_ylim()[0]]
    assert tests[:, 1].tolist() == [each.means["discounted"] for each in shown]
    finished = run.record.episodes[:, 0].searchsorted([each.step for each in shown], "right")
    assert np.array_equal(tests[:, 0] // 1, finished)


def test_the_best_possible_lies_inside_the_figure(export, figures):
    run = trained("gridworld", 10_000)
    run.set(step_reward=-2)
    export(run, "out.png")
    (line,) = lines_of(figures[0], "best possible −8.59")
    low, high = figures[0].axes[0].get_ylim()
    assert low < line.get_ydata()[0] == pytest.approx(-8.59, abs=0.005) and high > 0


def test_only_the_curve_has_an_axis_to_choose(export, capsys):
    with pytest.raises(SystemExit):
        export(Run("rover"), "out.csv", None, "--axis", "episodes")
    assert "--axis is for the learning curve" in capsys.readouterr().err
