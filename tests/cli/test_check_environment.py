"""`qscope check` on environments, each with one mistake that students make."""

import json

import pytest

from simulator.cli import main

WALK = """\
import random
import gymnasium
import numpy as np
from gymnasium import spaces

class Walk(gymnasium.Env):
    def __init__(self, size=5):
        self.size, self.bonus = size, 0
        self.observation_space = spaces.Box(0, size, (1,), np.float32)
        self.action_space = spaces.Discrete(2)

    def reset(self, seed=None, options=None):
        super().reset(seed=seed)
        self.at = np.array([self.np_random.integers(2)], np.float32)
        return self.at.copy(), {}

    def step(self, action):
        self.at[0] = max(self.at[0] + (1 if action else -1), 0)
        if self.at[0] == self.size:
            return self.at.copy(), 1.0, True, False, {}
        return self.at.copy(), 0.0, False, False, {}
"""
LAST = "self.at.copy(), 0.0, False, False, {}"


@pytest.fixture
def check(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def call(*words, text=WALK):
        (tmp_path / "walk.py").write_text(text, "utf-8")
        code = 0
        try:
            main(["check", *words])
        except SystemExit as stop:
            code = stop.code
        return code, *capsys.readouterr()

    return call


def test_a_sound_one_passes_and_its_prints_are_not_shown(check):
    chatty = WALK.replace("        if self.at", "        print('here')\n        if self.at")
    code, out, err = check("walk.py", text=chatty)
    assert (code, err) == (0, "")
    assert out.startswith("walk.py kept Gymnasium's contract over 2,000 random steps and ")


@pytest.mark.parametrize(
    ("right", "wrong", "kind", "line", "words"),
    [
        ("self.action_space = spaces.Discrete(2)", "self.action_space = 2", "spaces", 7, "is 2"),
        (", options=None", "", "reset", 12, "options"),
        ("1.0, True, False, {}", "1.0, True, {}", "returns", 20, "4 things, as in the old Gym"),
        ("return " + LAST, "pass", "returns", 21, "returned None"),
        ("1.0, True, False", "True, 1.0, False", "flags", 20, "terminated = 1.0"),
        ("copy(), {}", "copy(), None", "info", 15, "not None"),
        ("Box(0, size,", "Box(0, size - 1,", "observation", 20, "[0] is 5, but the Box allows"),
        ("(2)], np.float32)", "(2)], float)", "observation", 15, ".astype(np.float32)"),
        ("(1,), np", "(2,), np", "observation", 15, "shape (1,), but"),
        (LAST, "self.at * np.nan, 0.0, False, False, {}", "observation", 21, "is nan"),
        (LAST, "self.at, 0.0, False, False, {}", "reused", 21, "copy()"),
        ("1.0, True", "float('nan'), True", "reward", 20, "reward nan"),
        ("1.0, True", "-np.inf, True", "reward", 20, "reward -inf"),
        ("0.0, False", "None, False", "reward", 21, "reward None"),
        ("0.0, False", "-self.at, False", "reward", 21, "np.array(["),
        ("super().reset(seed=seed)", "pass", "seed", 12, "super().reset(seed=seed)"),
        ("reset(seed=seed)", "reset(seed=7)", "seed", 12, "ignores its seed"),
        ("self.np_random.integers(2)", "random.randrange(4)", "random", 14, "`random.randrange`"),
        ("0.0, False", "np.random.rand(), False", "random", 21, "`np.random.rand`"),
        ("return " + LAST, "self.bonus += 1; return self.at.copy(), self.bonus, False, False, {}",
         "left-over", 12, "put back"),
        ("1.0, True", "1 / self.bonus, True", "error", 20, "step(1) raised ZeroDivisionError"),
    ],
)  # fmt: skip
def test_a_mistake_is_named_once_at_its_line(check, right, wrong, kind, line, words):
    code, out, _ = check("walk.py", "--json", text=WALK.replace(right, wrong))
    (problem,) = json.loads(out)["problems"]
    assert (code, problem["kind"], problem["file"], problem["line"]) == (1, kind, "walk.py", line)
    assert words in problem["message"]


def test_an_episode_must_end_unless_a_time_limit_is_registered(check, monkeypatch):
    monkeypatch.setattr("simulator.worlds.gym.contract.trial.MOST_STEPS", 3000)
    endless = WALK.replace("1.0, True", "1.0, False").replace("-1), 0)", "-1), 0) % 5")
    code, out, _ = check("walk.py", text=endless)
    assert code == 1 and "walk.py, line 21\n  No episode ended in 3,000 random steps" in out
    limited = endless + "gymnasium.register('Walk-v0', Walk, max_episode_steps=50)\n"
    assert json.loads(check("walk.py", "--json", text=limited)[1])["episodes"] == 40


def test_several_problems_are_listed_together(check):
    text = WALK.replace(LAST, "self.at, None, False, False, {}").replace(
        "super().", "dict().get(0)#"
    )
    code, out, _ = check("walk.py", text=text)
    assert code == 1 and out.startswith("walk.py has 3 problems:")


def test_the_old_interface_comes_first_and_alone(check):
    old = WALK.replace(", False, {}", ", {}").replace("0.0, False", "None, False")
    code, out, _ = check("walk.py", text=old)
    assert code == 1 and out.startswith("walk.py is written for the old Gym interface")
    assert "line 20" in out and "finite" not in out


def test_importing_the_old_gym_is_a_problem_and_no_crash(check):
    code, out, _ = check("walk.py", text=WALK.replace("gymnasium", "gym"))
    assert code == 1 and "line 2: write `import gymnasium as gym`" in out


def test_the_part_of_a_dict_that_is_outside_is_named(check):
    text = WALK.replace("self.at.copy()", "{'cell': int(self.at[0])}").replace(
        "spaces.Box(0, size, (1,), np.float32)", "spaces.Dict(cell=spaces.Discrete(size))"
    )
    said = "observation['cell'] is 5, but Discrete(5) holds only the integers from 0 to 4"
    assert said in check("walk.py", text=text)[1]


def test_a_class_and_its_arguments_are_chosen(check):
    text = WALK.replace("size=5", "size").replace("Box(0, size,", "Box(0, 4,")
    text += "class Other(Walk): pass\n"
    codes = [check("walk.py:Walk", "--set", f"size={size}", text=text)[0] for size in (4, 5)]
    assert codes == [0, 1]
    code, _, err = check("walk.py:Walk", text=text)
    assert code == 2 and "--set size=VALUE" in err


@pytest.mark.parametrize(
    "words",
    [
        ["gym:FrozenLake-v1", "--set", "is_slippery=false", "--set", "map_name=8x8"],
        ["gym:CartPole-v1"],
        ["gym:Blackjack-v1"],
        ["gym:Pendulum-v1"],
        ["gym:qscope/Rover-v0"],
    ],
)
def test_registered_ones_pass(check, words):
    code, out, _ = check(*words, "--json")
    assert (code, json.loads(out)["problems"]) == (0, [])


@pytest.mark.parametrize(
    ("words", "text", "said"),
    [
        (["walk.py"], WALK + "def (", "walk.py, line 22: SyntaxError"),
        (["walk.py", "--set", "sise=3"], WALK, "did you mean 'size'?"),
        (["walk.py", "--against", "sarsa"], WALK, "--against is for a rule"),
        (["walk.py", "--set", "size=3"], "def rule(): pass", "--set is for an environment"),
        (["lost.py:Walk"], WALK, "no file lost.py"),
        (["gym:Nowhere-v0"], WALK, "Nowhere"),
    ],
)
def test_what_cannot_be_used_exits_with_2(check, words, text, said):
    code, out, err = check(*words, text=text)
    assert (code, out) == (2, "") and said in err
