"""A Gymnasium environment in a file of the user's."""

import csv
import json
from pathlib import Path

import pytest
from numpy.testing import assert_array_equal
from own_environments import LADDER, RICHER, TALLER, TOP_LINE, TWO, with_line, written
from own_rules import Q_LEARNING

from simulator import Run
from simulator.cli import main
from simulator.common import watchdog
from simulator.common.errors import LearningStopped, QscopeError
from simulator.lessons.checking import check_lesson, code_in
from simulator.lessons.reading import parse_lesson, with_its_files
from simulator.run.command_line import command_for
from simulator.run.saving.storage import Untrusted
from simulator.run.timeline import Timeline
from simulator.worlds.gym.env_file import is_env_file, read_env_file
from simulator.worlds.gym.old_api import OldInterface, refuse_old_api

SURE = {"alpha": 1, "epsilon": 1, "gamma": 0.5}
OLD = """\
import gym
from gym import spaces


class Coin(gym.Env):
    observation_space = spaces.Tuple([spaces.Discrete(2), spaces.Discrete(2)])
    action_space = spaces.Discrete(2)

    def reset(self):
        return 0, 0

    def step(self, action):
        return (action, 1), 1.0, True, {}
"""


def climbing(run):
    run.train(steps=400)
    return run.q_values(0)[1]


def test_an_unregistered_class_is_learned(tmp_path):
    assert climbing(Run(written(tmp_path), **SURE)) == 2 * 0.5**2
    assert climbing(Run(Path(written(tmp_path)), rungs=2, bonus=1, **SURE)) == 3 * 0.5


def test_a_registration_gives_its_limit_threshold_and_arguments(tmp_path):
    text = TWO + (
        "gymnasium.register('Ladder-v0', 'ladder:Ladder', max_episode_steps=9, "
        "reward_threshold=1.5, kwargs={'rungs': 2})\n"
    )
    run = Run(written(tmp_path, text), **SURE)
    assert (run.settings["max_steps"], run.world.scoring.goal.pass_mark, climbing(run)) == (
        9,
        1.5,
        1,
    )
    assert Run(written(tmp_path, text), rungs=5).world.scoring.goal is None


def test_one_of_two_classes_is_named(tmp_path):
    path = written(tmp_path, TWO)
    with pytest.raises(QscopeError, match=r"2 environments, Ladder and Stool; .*ladder.py:Stool"):
        Run(path)
    assert climbing(Run(f"{path}:Stool", **SURE)) == 2
    with pytest.raises(QscopeError, match="did you mean 'Stool'"):
        Run(f"{path}:Stoool")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "has no environment"),
        (Q_LEARNING, "give it as --agent"),
        (LADDER.replace("(gymnasium.Env)", ""), r"write `class Ladder\(gymnasium.Env\):`"),
        (LADDER.replace("self.action_space", "self.moves"), "has no action_space"),
        (LADDER.replace("rungs=3", "rungs"), "--set rungs=VALUE"),
        (with_line("top = = 1"), f"ladder.py, line {TOP_LINE}: SyntaxError"),
        (LADDER + "raise SystemExit", "ladder.py, line 25: SystemExit"),
    ],
)
def test_a_file_that_cannot_be_used_says_why(tmp_path, text, message):
    with pytest.raises(QscopeError, match=message):
        Run(written(tmp_path, text))


def test_the_old_interface_gets_one_message_with_every_line(tmp_path):
    with pytest.raises(QscopeError, match="old Gym interface") as refusal:
        Run(written(tmp_path, OLD))
    lines = str(refusal.value).splitlines()[1:]
    assert [int(line.split()[1].rstrip(":")) for line in lines] == [1, 2, 9, 10, 13]
    assert "import gymnasium as gym" in lines[0] and "from gymnasium import spaces" in lines[1]
    half_ported = written(tmp_path, LADDER.replace("top, False, {}", "top, {}"))
    with pytest.raises(OldInterface) as refusal:
        refuse_old_api(read_env_file(half_ported), {})
    assert str(refusal.value).count("line ") == 1
    refuse_old_api(read_env_file(written(tmp_path)), {})


def test_a_rule_is_told_from_an_environment_without_running_either(tmp_path):
    assert is_env_file(written(tmp_path, with_line("top = (") + "raise SystemExit"))
    assert not is_env_file(written(tmp_path, "import gymnasium\ndef rule(): pass"))
    assert not is_env_file(written(tmp_path, Q_LEARNING))


def test_it_imports_its_neighbours_and_prints_beside_the_json(tmp_path, capsys):
    written(tmp_path, "VALUE = 2.0", "ladder_prize.py")
    text = LADDER.replace("PRIZE = 2.0", "from ladder_prize import VALUE as PRIZE; print('hi')")
    main(["train", written(tmp_path, text), "--steps", "300", "--json"])
    said = capsys.readouterr()
    assert json.loads(said.out)["steps"] == 300 and "hi" in said.err


def test_an_error_stops_learning_and_names_its_line(tmp_path):
    run = Run(written(tmp_path, with_line("top = 1 / (3 - self.rung) < 0")), **SURE)
    with pytest.raises(LearningStopped, match=f"ladder.py, line {TOP_LINE}: ZeroDivisionError"):
        run.train(steps=400)


def test_an_endless_loop_is_stopped_and_the_run_can_be_saved(tmp_path, monkeypatch):
    monkeypatch.setattr(watchdog, "MOST_SECONDS", 0.7)
    loop = "while self.rung == 30:\n            try: sum(range(9999))\n            except: pass"
    run = Run(written(tmp_path, with_line(f"{loop}\n        top = False")), rungs=40)
    with pytest.raises(LearningStopped, match=r"ladder.py, line 2\d: this line had not finished"):
        for _ in range(30):
            run.step(1)
    run.save(tmp_path / "run.qscope")
    assert Run.load(tmp_path / "run.qscope", trust=True).steps == 29


def test_a_saved_run_holds_every_text_and_needs_trust(tmp_path):
    run = Run(path := written(tmp_path), bonus=1, **SURE)
    assert climbing(run) == 3 / 4
    run.rewrite(RICHER)
    assert run.q_values(0)[1] == 3 / 4 and run.marks[-1].text == "environment changed"
    run.save(saved := tmp_path / "run.qscope")
    Path(path).unlink()
    with pytest.raises(Untrusted, match=r"the environment .*ladder.py"):
        Run.load(saved)
    assert climbing(Run.load(saved, trust=True)) == climbing(run) == 6 / 4
    with pytest.raises(QscopeError, match="its observations have changed"):
        run.rewrite(TALLER)


@pytest.mark.parametrize("agent", ["q-learning", "sarsa"])
def test_going_back_replays_the_text_of_that_time(tmp_path, agent):
    run = Run(written(tmp_path), agent, **SURE)
    timeline, tables = Timeline(run), {}
    for step in (100, 200, 300):
        while run.steps < step:
            timeline.advance(step - run.steps)
        tables[step] = run.learner.arrays()["q"].copy()
        if step == 200:
            run.rewrite(RICHER)
    for step, text in ((100, LADDER), (300, RICHER), (100, LADDER)):
        timeline.jump_toward(step)
        while run.steps < step:
            timeline.replay_toward(step, step - run.steps)
        assert_array_equal(run.learner.arrays()["q"], tables[step])
        assert run.source.text == text


def test_a_default_that_is_edited_is_the_one_shown(tmp_path):
    run = Run(written(tmp_path))
    run.rewrite(LADDER.replace("bonus=0.0", "bonus=4.0"))
    assert run.settings["bonus"] == 4
    assert "bonus" not in command_for(run.setup, {}, run.source)


def test_a_base_classs_default_is_not_claimed(tmp_path):
    text = LADDER + (
        "class Short(Ladder):\n    def __init__(self, **named):\n"
        "        super().__init__(**{'rungs': 1, **named})\n"
    )
    name = f"{written(tmp_path, text)}:Short"
    Run(name, bonus=1, **SURE).save(tmp_path / "run.qscope")
    run = Run.load(tmp_path / "run.qscope", trust=True)
    assert (run.settings["rungs"], climbing(run)) == ("not given", 3)


def test_a_lesson_needs_trust_and_carries_the_text(tmp_path):
    path = written(tmp_path, "raise SystemExit")
    lesson = parse_lesson(f"[[page]]\ntext = 'Climb.'\nstart = {{ world = '{path}', rungs = 2 }}")
    assert code_in(lesson) == [f"the environment {path!r}"]
    check_lesson(lesson)
    written(tmp_path)
    lesson = with_its_files(lesson)
    Path(path).unlink()
    assert lesson.setup_of(lesson.pages[0].start).world.observation_space.n == 3


def test_a_sweep_varies_an_argument_and_notices_an_edit(tmp_path, capsys):
    def greedy(text):
        main(["sweep", written(tmp_path, text), "--vary", "bonus=0,1", "--seeds", "1", "--steps",
              "600", "--out", str(tmp_path / "out")])  # fmt: skip
        with (tmp_path / "out" / "trials.csv").open(encoding="utf-8-sig") as file:
            return sorted(float(row["greedy"]) for row in csv.DictReader(file))

    first, second = greedy(LADDER), greedy(RICHER)
    assert first[1] / first[0] == pytest.approx(3 / 2)
    assert second[1] / second[0] == pytest.approx(6 / 5)
