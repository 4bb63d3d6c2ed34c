"""Monte Carlo, n-step SARSA and Double Q, against numbers worked out by hand and the book's."""

import numpy as np
import pytest

from agents.episode import MOST_MOVES
from simulator.common.errors import QscopeError
from simulator.engine.history import LENGTH
from simulator.run.run import Run

LEFT, RIGHT = 0, 1
ALL = [("monte-carlo", {}), ("double-q", {}), ("sarsa", {"n_step": 3})]


def rover_at(state, agent, **settings):
    """States are numbered as on the screen. γ is 0.5, and leaving state 1 pays 100."""
    run = Run("rover", agent, **settings)
    run.place(state - 1)
    return run


def q_at(run, state):
    return run.q_values(state - 1)


def drive(run, *actions):
    return [run.step(action) for action in actions][-1]


def compiled(*arguments, **settings):
    run = Run(*arguments, **settings)
    if job := run.speed_up():
        job()
    return run


def test_monte_carlo_waits_and_then_walks_the_return_back():
    run = rover_at(3, "monte-carlo", alpha=0.5)
    waiting = drive(run, LEFT, LEFT)
    assert "waits" in waiting.equation.remark and not waiting.equation.lines
    assert not run.learner.policy().values.any()
    step = drive(run, RIGHT)  # the exit, whichever action is named
    assert [each.value for each in step.credited] == [25, 50, 100]
    assert [q_at(run, state).tolist() for state in (1, 2, 3)] == [[50, 50], [25, 0], [12.5, 0]]
    assert str(step.equation) == "25.00 = 0.00 + 0.5 · 50.00\n12.50 ← 0.00 + 0.5 ( 25.00 − 0.00 )"
    assert "“left” at state 3, 2 steps ago" in step.equation.remark


@pytest.mark.parametrize(("visit", "average"), [("first", 6.25), ("every", (6.25 + 25) / 2)])
def test_monte_carlo_averages_the_visits_that_count(visit, average):
    run = rover_at(3, "monte-carlo", alpha_schedule="visits", visit=visit)
    drive(run, LEFT, RIGHT, LEFT, LEFT, LEFT)
    assert q_at(run, 3)[LEFT] == average


def test_monte_carlo_uses_the_discount_of_the_moment_that_it_walks_back():
    run = rover_at(2, "monte-carlo", alpha=1)
    drive(run, LEFT)
    run.set(gamma=0.25)
    drive(run, LEFT)
    assert q_at(run, 2)[LEFT] == 25


def test_at_a_time_limit_the_return_begins_from_a_guess():
    run = rover_at(4, "monte-carlo", alpha=1, initial_q=8, max_steps=2)
    step = drive(run, LEFT, LEFT)
    assert [each.value for each in step.credited] == [2, 4]
    assert "guess" in step.equation.remark


def test_an_endless_episode_is_learned_from_in_parts():
    run = compiled("gridworld:5x5", "monte-carlo", max_steps=10**6)
    run.train(MOST_MOVES - 1)
    assert not run.learner.policy().values.any()
    assert len(run.step().credited) == MOST_MOVES
    run.train(2 * MOST_MOVES + 5)
    assert run.learner.arrays()["moves_length"][0] == 5


@pytest.mark.parametrize(("agent", "settings"), ALL)
def test_no_return_reaches_a_move_made_before_the_agent_was_placed(agent, settings):
    run = rover_at(4, agent, **settings)
    drive(run, RIGHT)
    run.place(1)
    drive(run, LEFT, LEFT)
    assert q_at(run, 1)[LEFT] > 0 and not q_at(run, 4).any()


def test_n_step_sarsa_updates_the_move_made_n_steps_before():
    run = rover_at(4, "sarsa", n_step=3, alpha=0.5, initial_q=8, step_reward=-1)
    assert "waits for 3 rewards" in drive(run, LEFT, LEFT).equation.remark
    step = drive(run, LEFT)
    assert step.target == -1 - 0.5 - 0.25 + 8 / 8
    assert q_at(run, 4)[LEFT] == step.new == 3.625
    assert "“left” at state 4, 2 steps ago" in step.equation.remark
    step = drive(run, LEFT)  # the end, which all that wait learn from
    assert [each.value for each in step.credited] == [23.5, 49, 100]
    assert q_at(run, 1).tolist() == [54, 54]
    assert not drive(run, LEFT).credited


def test_n_step_sarsa_leans_on_q_at_a_time_limit():
    run = rover_at(4, "sarsa", n_step=5, initial_q=8, max_steps=2)
    assert [each.value for each in drive(run, LEFT, LEFT).credited] == [2, 4]


def test_in_double_q_one_table_chooses_and_the_other_values():
    updated = set()
    for seed in range(6):
        run = rover_at(4, "double-q", seed=seed, alpha=0.5)
        run.learner.arrays()["tables"][:, 2] = [[10, 2], [4, 40]]  # of state 3
        step = drive(run, LEFT)
        own, other, chosen, value = {
            "Q₁": ("Q₁", "Q₂", "left", 4),
            "Q₂": ("Q₂", "Q₁", "right", 2),
        }[step.updated_part]
        parts = run.learner.policy().parts
        assert parts[own].estimate.q_at(3)[LEFT] == step.new == 0.5 * 0.5 * value
        assert parts[other].estimate.q_at(3)[LEFT] == 0
        assert q_at(run, 4)[LEFT] == step.new / 2
        assert f"{own} chose a′, “{chosen}”; {other} valued it" in step.equation.remark
        updated.add(own)
    assert updated == {"Q₁", "Q₂"}


@pytest.mark.parametrize("agent", ["monte-carlo", "double-q"])
@pytest.mark.parametrize(
    ("world", "settings"),
    [
        ("gridworld", {"max_steps": 20}),
        ("mdp:max-bias", {"exploration": "softmax", "alpha_schedule": "visits"}),
        ("mdp:racing", {"exploration": "ucb", "max_steps": 9}),
    ],
)
def test_single_steps_and_the_compiled_loop_agree_exactly(agent, world, settings):
    stepped, fast = Run(world, agent, **settings), compiled(world, agent, **settings)
    for _ in range(150):
        stepped.step()
    fast.train(150)
    for name, array in stepped.arrays().items():
        assert np.array_equal(array, fast.arrays()[name]), name
    fast.learner.check()


def test_on_tiles_a_return_is_shared_among_the_active_ones():
    run = Run("mountain-car", "monte-carlo", alpha=0.5, max_steps=1)
    step = run.step()
    assert run.q_values(step.state)[step.action] == -0.5
    assert np.count_nonzero(run.learner.arrays()["q"]) == run.settings["tilings"]


@pytest.mark.parametrize(("agent", "settings"), ALL)
def test_a_run_saved_in_mid_episode_goes_on_the_same(agent, settings, tmp_path):
    run = Run("gridworld", agent, **settings)
    run.train(episodes=3)
    run.train(2)
    run.save(tmp_path / "run.qscope")
    loaded = Run.load(tmp_path / "run.qscope")
    for each in (run, loaded):
        each.train(200)
    assert np.array_equal(run.learner.policy().values, loaded.learner.policy().values)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("moves_rows", 6),
        ("moves_actions", -1),
        ("moves_length", MOST_MOVES),
        ("moves_learned", 2),
        ("q", -np.inf),
    ],
)
def test_arrays_that_no_run_could_have_made_are_refused(name, value):
    run = rover_at(4, "monte-carlo")
    run.step()
    run.learner.check()
    run.learner.arrays()[name].flat[0] = value
    with pytest.raises((QscopeError, ValueError)):
        run.learner.check()


@pytest.mark.parametrize("agent", ["monte-carlo", "double-q"])
def test_an_edit_of_the_map_keeps_what_was_learned(agent):
    run = Run("gridworld", agent)
    run.train(400)
    before, layout = run.learner.policy().values, run.world.layout
    run.edit(layout.resized(3, 5))
    after = run.learner.policy().values.reshape(3, 5, 4)
    assert np.array_equal(after[:, :4], before.reshape(3, 4, 4)) and not after[:, 4].any()
    run.train(100)
    run.learner.check()


@pytest.mark.parametrize("agent", ["monte-carlo", "double-q"])
@pytest.mark.parametrize("world", ["rover", "gridworld"])
def test_they_solve_the_first_worlds(world, agent):
    for seed in range(5):
        run = compiled(world, agent, seed)
        run.train(100_000)
        assert run.solved()


def test_every_visit_monte_carlo_on_the_random_walk():
    errors = []
    for seed in range(150):
        run = compiled("mdp:random-walk", "monte-carlo", seed, alpha=0.01, visit="every")
        run.train(episodes=100)
        values = np.array([run.q_values(state)[0] for state in "ABCDE"])
        errors.append(np.sqrt(np.mean((values - np.arange(1, 6) / 6) ** 2)))
    assert np.mean(errors) == pytest.approx(0.098, abs=3 * np.std(errors) / len(errors) ** 0.5)


def test_double_q_is_not_fooled_by_the_best_of_noisy_guesses():
    went_left = []
    for seed in range(300):
        run = compiled("mdp:max-bias", "double-q", seed, alpha=0.1, epsilon=0.1, gamma=1)
        run.train(episodes=300)
        went_left.append(run.record.episodes[:, LENGTH] == 2)
    share = np.mean(went_left, axis=0)
    assert share.max() < 0.51 + 3 * 0.5 / len(went_left) ** 0.5
    assert share[-20:].mean() == pytest.approx(0.07, abs=0.02)
