import csv
import itertools
import json

import numpy as np
import pygame
import pytest
from gymnasium.utils.env_checker import check_env
from hypothesis import given, settings
from hypothesis import strategies as st

from simulator import Run
from simulator.common.errors import QscopeError
from simulator.evaluation.answers import answer
from simulator.evaluation.exact_solution import solve
from simulator.gym_env import WorldEnv
from simulator.learners import AGENTS
from simulator.lessons.reading import parse_lesson, with_its_files
from simulator.worlds import make_world
from simulator.worlds.source import file_source

# Every value is negative, so an action that is wrongly thought worth 0 would look best.
ERRAND = """gamma = 0.9
state, action, next, probability, reward, spread
home,  walk,   park, 1,           -1
home,  =bus,   stop, 1,           -3
stop,  wait,   stop, 0.5,         -1
stop,  wait,   work, 0.5,         -1
park,  run,    work, 1,           -2,     0.5
park,  walk,   home, 1,           -1
"""
STOP = -1 / 0.55
Q = [
    [-2.8, -3 + 0.9 * STOP, -np.inf, -np.inf],
    [-np.inf, -np.inf, STOP, -np.inf],
    [-1 - 0.9 * 2.8, -np.inf, -np.inf, -2],
]


@pytest.fixture
def errand(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "errand.csv").write_text(ERRAND)
    return "errand.csv"


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("mdp:racing", [15.5, 14.5, 0]),
        ("mdp:random-walk", [1 / 6, 2 / 6, 3 / 6, 4 / 6, 5 / 6, 0, 0]),
        ("mdp:max-bias", [0, -0.1, 0]),
    ],
)
def test_the_presets_have_their_known_values(qscope, name, values):
    assert json.loads(qscope(f"solve {name} --json")[1])["v"] == pytest.approx(values)


def test_solve_leaves_out_the_actions_that_a_state_lacks(qscope, errand):
    solved = json.loads(qscope(f"solve {errand} --json")[1])
    assert solved["states"] == ["home", "stop", "park", "work"]
    assert solved["q"][1] == [None, None, pytest.approx(STOP), None]
    printed = qscope(f"solve {errand}")[1]
    assert "∞" not in printed
    assert printed.splitlines()[2].split() == ["stop", "−1.8182", "−1.8182", "wait"]


@pytest.mark.parametrize("agent", ["value-iteration", "policy-iteration"])
def test_planners_reach_the_exact_values(errand, agent):
    run = Run(errand, agent)
    assert all("∞" not in str(run.step().equation) for _ in range(30))
    run.train(episodes=500)
    assert np.allclose([run.q_values(name) for name in ("home", "stop", "park")], Q)
    assert run.solved()


@pytest.mark.parametrize("agent", [name for name, each in AGENTS.items() if not each.continuous])
def test_no_agent_takes_an_action_that_the_state_lacks_and_its_file_stands_alone(
    errand, agent, tmp_path
):
    run = Run(errand, agent)
    steps = [run.step() for _ in range(40)]
    assert all(np.isfinite(Q[step.state][step.action]) for step in steps if step.state < 3)
    assert run.action_probabilities("stop").tolist() == [0, 0, 1, 0]
    run.save("errand.qscope")
    (tmp_path / errand).unlink()
    loaded = Run.load("errand.qscope")
    assert [loaded.step().reward for _ in range(5)] == [run.step().reward for _ in range(5)]


def test_the_compiled_loop_draws_the_same_noise(errand):
    plain, compiled = Run(errand), Run(errand)
    if job := compiled.speed_up():
        job()
    for _ in range(300):
        plain.step()
    compiled.advance(300)
    assert compiled.q_values("park").tolist() == plain.q_values("park").tolist()


def test_an_action_is_taken_by_name_or_refused(errand):
    run = Run(errand)
    with pytest.raises(QscopeError, match="'home' has no action 'run'; choose from walk, =bus"):
        run.step("run")
    assert (run.steps, run.log) == (0, [])
    assert "That led to park." in run.step("walk").story


def test_names_stay_text_in_an_export(qscope, errand, tmp_path):
    Run(errand).save("errand.qscope")
    assert qscope("export errand.qscope q.csv --what q")[0] == 0
    rows = list(csv.DictReader((tmp_path / "q.csv").read_text("utf-8-sig").splitlines()))
    assert [row["action"] for row in rows] == ["walk", "'=bus", "wait", "walk", "run"]
    assert [float(row["q_star"]) for row in rows] == pytest.approx(np.array(Q)[np.isfinite(Q)])


def test_as_an_environment_it_has_a_mask_and_noisy_rewards(errand):
    env = WorldEnv(make_world(errand))
    check_env(env, skip_render_check=True)
    assert env.reset(seed=0)[1]["action_mask"].tolist() == [1, 1, 0, 0]
    rewards = []
    for _ in range(1000):
        env.reset()
        assert env.step(3)[:2] == (2, -1)  # home has no `run`, so it walks
        rewards.append(env.step(3)[1])
    assert (np.mean(rewards), np.std(rewards)) == pytest.approx((-2, 0.5), abs=0.05)


def test_a_lesson_carries_its_mdp(errand, tmp_path):
    text = f'title = "Errand"\n[[page]]\ntext = "Go."\nstart.world = "{errand}"'
    lesson = with_its_files(parse_lesson(text))
    (tmp_path / errand).unlink()
    assert lesson.setup_of(lesson.pages[0].start).world.names[0] == "home"


def test_with_one_action_sarsa_is_td_and_speaks_of_v():
    step = Run("mdp:random-walk", "sarsa").step()
    symbols = {term.symbol for line in step.equation.lines for term in line}
    assert {"V(s)", "V(s′)"} <= symbols
    assert not any("Q" in symbol for symbol in symbols)
    assert (step.old, step.target) == (0.5, 0.5)


def test_td_has_the_books_error_on_the_walk():
    errors = []
    for seed in range(40):
        run = Run("mdp:random-walk", "sarsa", seed)
        run.advance(10_000, last_episode=100)
        values = np.ravel([run.q_values(name) for name in "ABCDE"])
        errors.append(np.sqrt(np.mean((values - np.arange(1, 6) / 6) ** 2)))
    assert np.mean(errors) == pytest.approx(0.035, abs=3 * np.std(errors) / np.sqrt(len(errors)))


def test_q_learning_is_fooled_by_the_best_of_ten_noisy_actions():
    early, late = [], []
    for seed in range(120):
        run = Run("mdp:max-bias", "q-learning", seed)
        for shares, episodes in ((early, 20), (late, 300)):
            run.advance(1000, last_episode=episodes)
            shares.append(run.action_probabilities("A")[0])
    # Each is within three standard errors.
    assert np.mean(early) == pytest.approx(0.94, abs=0.03)
    assert np.mean(late) == pytest.approx(0.12, abs=0.065)


OUTCOMES = st.dictionaries(
    st.integers(0, 3), st.tuples(st.integers(1, 5), st.integers(-9, 9)), min_size=1
)
STATES = st.dictionaries(st.sampled_from("abc"), OUTCOMES, min_size=1)


@settings(max_examples=30)
@given(st.tuples(STATES, STATES, STATES), st.sampled_from([0, 0.5, 0.95]))
def test_any_mdp_agrees_with_solving_each_policys_equations(states, gamma):
    lines, moves, pays = ["state,action,next,probability,reward"], {}, {}
    for state, actions in enumerate(states):
        for action, outcomes in actions.items():
            total = sum(weight for weight, _ in outcomes.values())
            chances, rewards = np.zeros(4), np.zeros(4)
            for there, (weight, reward) in outcomes.items():
                lines.append(f"s{state},{action},s{there},{weight}/{total},{reward}")
                chances[there], rewards[there] = weight / total, reward
            moves[state, action], pays[state, action] = chances[:3], chances @ rewards

    def values(policy):
        move, pay = (
            np.array([np.mean([table[s, a] for a in own], axis=0) for s, own in enumerate(policy)])
            for table in (moves, pays)
        )
        return np.linalg.solve(np.eye(3) - gamma * move, pay)

    world = make_world(file_source("any.csv", "\n".join(lines)))
    best = np.max([values(policy) for policy in itertools.product(*states)], axis=0)
    solved = solve(world, gamma)
    assert solved.q.max(axis=1)[:3] == pytest.approx(best, abs=1e-9)
    assert not solved.partly_infinite
    at_random = answer(world, gamma, np.full(solved.q.shape, 1 / len(world.actions)), None)
    assert at_random.v[:3] == pytest.approx(values(states), abs=1e-9)


def test_a_dropped_file_opens_and_a_faulty_one_names_its_line(open_window, errand, tmp_path):
    window = open_window("rover")
    (tmp_path / "slip.csv").write_text(ERRAND.replace("work, 0.5", "work, 0.4"))
    for name in (errand, "slip.csv"):
        window.post(pygame.DROPFILE, file=str(tmp_path / name))
        window.settle()
    assert window.run.world.names == ("home", "stop", "park", "work")
    assert "line 5: the probabilities" in window.text()
