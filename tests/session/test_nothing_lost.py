"""Whatever the window has shown is on the disk when it closes."""

import hashlib
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path
from unittest import mock

import numpy as np
import platformdirs
import pygame
import pytest
from gestures import LESSONS, arrived, drop, go_back, script
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule
from processes import ROOT
from saved_runs import go_to
from window import Window

from simulator import Run
from simulator.run.experiment import read_experiment
from simulator.run.saving import autosaves
from simulator.session import seek
from simulator.session.commands import editing, opening, playing, travel
from simulator.worlds.gridmap import Cell


def trained(world="gridworld:cliff", steps=3000, **named):
    window = Window(world, speed=50_000, **named)
    window.play_until(lambda: window.run.steps > steps)
    return window


def paint(window, cell):
    def wall(layout):
        return layout.painted([cell], Cell.FLOOR if layout.cells[cell] == Cell.WALL else Cell.WALL)

    window.context.command(editing.edit, wall, object())()
    window.settle()


def saved_steps():
    return sorted(Run.load(path).steps for path in autosaves.autosaves())


def resumed():
    window = Window("rover", speed=50_000)
    window.session.send(opening.offer_autosave)
    window.settle()
    if window.ui.find("Resume"):
        window.click("Resume")
        arrived(window)
    return window


def save(window, folder):
    window.context.folder = folder
    window.press("s", mod=pygame.KMOD_CTRL)
    window.press("return")
    window.until(lambda: "Saved" in window.text())
    return next(folder.glob("*.qscope"))


def test_a_dropped_future_gets_an_autosave_of_its_own():
    window = trained()
    end = window.run.steps
    go_back(window)
    then = window.run.steps
    window.press("up")
    window.app.close()
    assert saved_steps() == [then + 1, end]
    whole = max(map(Run.load, autosaves.autosaves()), key=lambda run: run.steps)
    assert np.array_equal(whole.learner.table.q, script("gridworld:cliff", end).learner.table.q)


def test_a_new_future_as_long_as_the_old_one_is_saved():
    window = trained()
    window.press("up")
    window.click("Rover", "Gridworld")  # which autosaves it
    window.press("b", "left")
    window.app.close()
    window = resumed()
    window.press("b", "n")
    arrived(window)
    assert window.run.world.actions[window.run.step.action].name == "left"
    window.app.close()


@pytest.mark.parametrize("patience", [0, 600])
def test_a_key_pressed_during_a_replay_acts_at_its_goal_or_not_at_all(monkeypatch, patience):
    monkeypatch.setattr(seek, "PROMPT_SECONDS", 0)
    monkeypatch.setattr(seek, "PATIENT_SECONDS", patience)
    window = trained()
    end = window.run.steps
    window.session.send(lambda driver: (travel.back(driver), playing.step(driver, "up")))
    window.settle()
    arrived(window)
    assert (window.run.steps, window.run.end) == (end - (not patience), end)
    assert ("as you asked" in window.run.step.story) == bool(patience)
    window.app.close()


def test_a_fork_made_after_going_back_still_shows_the_future():
    window = trained()
    end = window.run.steps
    go_back(window)
    window.press("f")
    assert [each.record.last_step > 0.9 * end for each in window.run.reference_curves] == [True]
    window.app.close()
    assert saved_steps()[-1] == end


def test_a_pin_too_many_pushes_out_none(monkeypatch):
    monkeypatch.setattr(travel, "MOST_PINS", 1)
    window = trained("rover", 300)
    window.click("Compare", "menu Pin this curve")
    pinned = window.run.episodes
    window.play_until(lambda: window.run.episodes > pinned)
    window.click("Compare", "menu Pin this curve")
    assert [each.record.count for each in window.run.reference_curves] == [pinned]
    assert "At most 1" in window.text()
    window.app.close()


def test_a_dropped_map_edit_can_be_undone_and_is_on_the_disk():
    window = trained("gridworld", 300)
    paint(window, (0, 0))
    window.press("b", "up")
    assert window.run.world.layout.cells[0, 0] != Cell.WALL
    window.click("Undo")
    arrived(window)
    assert window.run.world.layout.cells[0, 0] == Cell.WALL
    window.app.close()
    walls = [Run.load(path).world.layout.cells[0, 0] == Cell.WALL for path in autosaves.autosaves()]
    assert sorted(walls) == [False, True]


def test_a_run_that_has_gone_back_is_saved_with_its_future(tmp_path):
    window = trained()
    window.click("Rover", "Gridworld")  # which autosaves it
    first = window.run.steps
    window.play_until(lambda: window.run.steps > first + 1000)
    end = window.run.steps
    window.press("b")
    arrived(window)
    by_hand = save(window, tmp_path)
    window.app.close()
    assert saved_steps()[-1] == Run.load(by_hand).steps == end

    window = resumed()
    assert (window.run.steps, window.run.end) == (end - 1, end)
    window.press("n")
    arrived(window)
    assert np.array_equal(
        window.run.estimate.values, script("gridworld:cliff", end).learner.table.q
    )
    window.app.close()


def test_a_race_is_saved_whole_with_its_pinned_curves_and_best_policy(tmp_path):
    window = trained("gridworld", 500)
    window.click("Compare", "menu Pin this curve")
    window.press("f")
    window.enter("alpha", 0.9)
    window.play_until(lambda: window.run.steps > 2500)
    window.until(lambda: window.run.evaluation and window.run.evaluation.step == window.run.steps)
    before, by_hand = window.run, save(window, tmp_path)
    window.app.close()

    window = resumed()
    window.press("o", mod=pygame.KMOD_CTRL)
    window.click("Autosaves")
    window.until(lambda: f"race, {before.steps:,} steps" in window.text())
    window.press("escape")
    for opened in ("by Resume", "as a file"):
        after = window.run
        assert np.array_equal(after.estimate.values, before.estimate.values), opened
        assert np.array_equal(after.rival.estimate.values, before.rival.estimate.values)
        assert [each.name for each in after.reference_curves] == ["Q-learning, seed 0"]
        assert np.array_equal(
            after.reference_curves[0].record.episodes, before.reference_curves[0].record.episodes
        )
        assert after.best_policy.evaluation.step == before.best_policy.evaluation.step
        assert np.array_equal(after.best_policy.policy.values, before.best_policy.policy.values)
        drop(window, by_hand)
    window.app.close()


def test_training_on_from_a_saved_race_keeps_its_other_side(tmp_path):
    window = trained("rover", 300)
    window.click("Compare", "menu Pin this curve")
    window.press("f")
    steps, path = window.run.steps, save(window, tmp_path)
    window.app.close()
    fork = Run.load(path)
    fork.train(100)
    fork.save(path)
    experiment = read_experiment(path)
    assert {name: run.steps for name, run in experiment.runs.items()} == {
        "original": steps,
        "fork": steps + 100,
    }
    assert len(experiment.pins) == 1
    window = Window("gridworld")
    drop(window, path)
    window.context.command(travel.return_to_now)()
    window.settle()
    arrived(window)
    assert window.run.steps == window.run.rival.steps == steps + 100
    window.app.close()


@pytest.mark.parametrize("ending", ["Reset", "keep Original", "keep Fork"])
def test_a_race_can_be_brought_back(ending):
    window = trained("rover", 300)
    window.press("f")
    window.enter("gamma", 0.9)
    window.play_until(lambda: window.run.steps > 3000)
    race = window.run
    window.click(ending, "Undo")
    assert np.array_equal(window.run.estimate.values, race.estimate.values)
    assert np.array_equal(window.run.rival.estimate.values, race.rival.estimate.values)
    window.app.close()


def test_resume_brings_back_a_lessons_page():
    window = Window("rover")
    drop(window, LESSONS[0])
    window.press("escape")
    window.click("next page")
    window.until(lambda: "2 of" in window.text())
    window.app.close()
    window = resumed()
    window.until(lambda: "2 of" in window.text())
    window.app.close()


def test_a_lesson_saved_in_format_2_opens_at_its_page(open_window):
    window = open_window("gridworld")
    drop(window, ROOT / "tests" / "saved" / "format-2-lesson.qscope")
    window.until(lambda: "2 of" in window.text() and window.context.lesson.on_page)


def test_many_short_runs_push_out_only_each_other(monkeypatch):
    monkeypatch.setattr(autosaves, "MOST_OF_EACH_MINOR", 3)
    window = trained()
    end = window.run.steps
    window.click("Rover")
    window.press(*["right", "r"] * 8)
    window.app.close()
    assert saved_steps() == [1, 1, 1, end]


def test_a_full_folder_loses_its_oldest_but_none_that_is_open(monkeypatch):
    monkeypatch.setattr(autosaves, "MOST_BYTES", 1)
    trained("rover", 300).app.close()
    window = trained()
    cliff = window.run.steps
    window.click("Rover")
    window.press("right")
    window.app.close()
    assert saved_steps() == [1, cliff]


def test_an_autosave_that_another_window_deleted_is_written_again():
    window = trained()
    end = window.run.steps
    window.click("Rover")
    window.until(autosaves.autosaves)
    window.until(lambda: not window.session._driver.saver.busy)
    shutil.rmtree(autosaves.autosave_folder())
    window.app.close()
    assert saved_steps() == [end]


def test_windows_opened_at_one_instant_do_not_share_a_file(monkeypatch):
    monkeypatch.setattr(autosaves, "time_stamp", lambda: "2030-01-01 00.00.00.00")
    for presses in ("n", "nn"):
        window = Window("rover")
        window.press("left", *presses)
        window.app.close()
    assert saved_steps() == [2, 3]


def test_a_glance_does_not_take_the_place_of_the_run_to_resume():
    window = trained()
    end = window.run.steps
    window.press("up")
    window.app.close()
    window = Window("gridworld")
    window.press("n", "n")
    window.app.close()
    window = resumed()
    assert window.run.steps == end + 1
    window.app.close()
    assert saved_steps()[0] == 2


@pytest.mark.skipif(os.name == "nt", reason="Windows has no kill(2) to send a signal with")
@pytest.mark.parametrize("name", ["SIGHUP", "SIGTERM", "SIGINT"])
def test_a_signal_closes_the_window_as_its_button_does(name, own_home):
    watch = (
        "import sys; from simulator.cli import main; from simulator.ui.app import App\n"
        "frame = App.frame\n"
        "def telling(app):\n"
        "    frame(app)\n"
        "    if app.context.snapshot.run and app.context.run.steps > 500: print(flush=True)\n"
        "App.frame = telling; main(['rover', '--speed', '2000'])"
    )
    with subprocess.Popen(
        [sys.executable, "-c", watch], cwd=ROOT, stdout=subprocess.PIPE
    ) as window:
        next(line for line in window.stdout if not line.strip())
        window.send_signal(getattr(signal, name))
        window.communicate(timeout=60)
    assert [Run.load(path).steps > 500 for path in own_home.rglob("*.qscope")] == [True]


def state_of(world, agent, steps, q):
    layout = b"" if world.layout is None else world.layout.cells.tobytes()
    return world.kind, agent, steps, hashlib.sha256(layout + q.tobytes()).hexdigest()


class CarelessUser(RuleBasedStateMachine):
    """Each agent that the window ever showed must be found again in some autosave."""

    def __init__(self):
        super().__init__()
        self.home = Path(tempfile.mkdtemp())
        self.moved_home = mock.patch.object(platformdirs, "user_data_path", return_value=self.home)
        self.moved_home.start()
        self.seen = set()
        self.window = Window("gridworld", speed=50_000)

    def on_stage(self):
        racers = filter(None, (self.window.run, self.window.run.rival))
        return [
            state_of(each.world, each.setup.agent.name, each.steps, each.estimate.values)
            for each in racers
        ]

    @rule(steps=st.sampled_from([3, 400]))
    def train(self, steps):
        window, goal = self.window, self.window.run.steps + steps
        if steps < 10:
            window.press(*"n" * steps)
        else:
            window.play_until(lambda: window.run.steps > goal)

    @rule(far=st.booleans())
    def back(self, far):
        if far and self.window.run.episodes > 5:
            go_back(self.window, 0.3)
        else:
            self.window.press("b")

    @rule(key=st.sampled_from(["left", "right"]))
    def act(self, key):
        self.window.press(key)

    @rule(cell=st.sampled_from([(0, 0), (2, 3)]))
    def edit(self, cell):
        if self.window.run.world.layout:
            self.seen.discard(self.on_stage()[0])  # a step is shown as its last edit left it
            paint(self.window, cell)

    @rule(side=st.sampled_from(["Original", "Fork"]))
    def fork_or_keep(self, side):
        if self.window.run.rival:
            self.window.click(f"keep {side}")
        else:
            self.window.press("f")

    @rule()
    def reset(self):
        self.window.press("r")

    @rule()
    def undo(self):
        if self.window.ui.find("Undo"):
            self.window.click("Undo")

    @rule(clicks=st.sampled_from([("Rover",), ("Gridworld",), ("agent", "menu SARSA")]))
    def switch(self, clicks):
        self.window.click(*clicks)

    @rule()
    def quit_and_reopen(self):
        run, before = self.window.run, self.on_stage()
        worked_on = run.rival or run.marks or run.end >= run.setup.tuning.effort
        self.window.app.close()
        self.window = resumed()
        if worked_on:
            assert (self.on_stage(), self.window.run.end) == (before, run.end)

    @invariant()
    def note_what_is_shown(self):
        arrived(self.window)
        assert not (self.window.context.snapshot.notice or mock.Mock(is_error=False)).is_error
        self.seen.update(each for each in self.on_stage() if each[2])

    def teardown(self):
        self.window.app.close()
        try:
            for path in autosaves.autosaves():
                for line in read_experiment(path).timelines.values():
                    run, end = line.run, line.end
                    for step in {each[2] for each in self.seen if each[2] <= end}:
                        go_to(line, step)
                        found = state_of(run.world, run.setup.agent.name, step, run.learner.table.q)
                        self.seen.discard(found)
            assert not self.seen
        finally:
            self.moved_home.stop()
            shutil.rmtree(self.home)


TestCarelessUser = CarelessUser.TestCase
TestCarelessUser.settings = settings(
    max_examples=max(settings.default.max_examples // 10, 1), stateful_step_count=20
)
