"""SARSA, Expected SARSA, traces, Dyna, optimism and per-pair step sizes."""

from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from agents import dyna
from agents.expected_sarsa import expected_sarsa
from agents.rule import Transition, Update
from agents.sarsa import sarsa
from agents.traces import FAINTEST, MOST_TRACES
from simulator import LearningStopped, QscopeError, Run
from simulator.engine import fast_loops
from simulator.gym_env import WorldEnv

TABLES = ("q-learning", "sarsa", "expected-sarsa")
EVERYTHING = {"trace_decay": 0.8, "planning_steps": 3, "alpha_schedule": "visits", "initial_q": 2}
each_table = pytest.mark.parametrize("agent", TABLES)


def walk(run, start, *actions):
    run.place(start)
    return [run.step(action) for action in actions][-1]


def arrays_of(record):
    for field in record:
        if isinstance(field, tuple):
            yield from arrays_of(field)
        elif isinstance(field, np.ndarray):
            yield field


@pytest.mark.parametrize(
    ("rule", "terminated", "update"),
    [
        (sarsa, False, Update(2, 4, 3, 1, 2.25)),
        (expected_sarsa, False, Update(2, 7, 4.5, 2.5, 2.625)),  # ¾ × 8 + ¼ × 4
        (sarsa, True, Update(2, 0, 1, -1, 1.75)),
        (expected_sarsa, True, Update(2, 0, 1, -1, 1.75)),
    ],
)
def test_one_update_by_hand(rule, terminated, update):
    q = np.array([[0.0, 2], [8, 4]])
    q.flags.writeable = False
    assert rule(q, Transition(0, 1, 1.0, 1, 1, terminated), 0.25, 0.5, 0.5) == update


def test_sarsa_takes_the_action_that_its_target_used():
    run = Run("gridworld", "sarsa", epsilon=0.5, max_steps=7, step_reward=-0.1)
    steps = [run.step() for _ in range(400)]
    for step, following in pairwise(steps):
        if step.truncated:
            assert "never taken" in step.equation.remark or run.world.is_exit(step.next_state)
        elif not step.terminated:
            assert step.next_actions == (following.action,)
            name = run.world.actions[following.action].name
            said = f"{name} ({following.choice}, taken next)"
            if following.terminated:
                said = "the exit, the only move there"
            assert step.equation.remark == f"a′ is {said}."
    assert {step.choice for step in steps if not step.terminated} == {"greedy", "tied", "random"}


@pytest.mark.parametrize("interrupt", ["time limit", "placing", "choosing"])
def test_a_pending_action_is_dropped(interrupt):
    run = Run("rover", "sarsa", epsilon=1, max_steps=1 if interrupt == "time limit" else 100)
    walk(run, "4", "left")  # its a′ is a random move
    run.set(epsilon=0)
    if interrupt == "placing":
        run.place("3")
    if interrupt == "choosing":
        assert run.step("right").choice == "user"
    assert run.step().choice == "tied"


@each_table
def test_a_time_limit_is_not_an_ending(agent):
    run = Run("gridworld", agent, slip=0, step_reward=1, gamma=0.8, alpha=1, epsilon=0, max_steps=1)
    assert walk(run, "2,0", *["left"] * 200).new == pytest.approx(1 / (1 - 0.8))


def test_expected_sarsa_shows_how_its_expectation_is_made():
    run = Run("rover", "expected-sarsa", epsilon=0.2)
    run.learner.table.q[2] = 10, 20
    step = walk(run, "4", "left")
    assert (step.target, step.next_actions) == (0.5 * 19, (0, 1))
    assert step.equation.remark == "Expected: 0.8·best 20 + 0.2·mean 15."
    run.set(epsilon=0)
    assert walk(run, "4", "left").next_actions == (1,)


def test_a_trace_carries_a_reward_back_along_the_path():
    run = Run("rover", alpha=0.5, trace_decay=0.5)
    walk(run, "4", "left", "left", "left")
    rows, actions, strengths = run.learner.estimate().traces
    assert_array_equal([rows, actions, strengths], [[3, 2, 1], [0, 0, 0], [1 / 16, 1 / 4, 1]])
    assert run.step("left").equation.remark == "Traces changed 3 other values."
    assert_array_equal(run.learner.table.q[:4, 0], [50, 12.5, 3.125, 0.78125])
    assert not run.learner.estimate().traces[0].size


@each_table
@pytest.mark.parametrize("schedule", ["constant", "visits"])
def test_traces_agree_with_a_trace_for_every_pair(agent, schedule):
    settings = {"alpha": 0.3, "alpha_schedule": schedule, "epsilon": 0.3, "max_steps": 25}
    run = Run("gridworld", agent, trace_decay=0.7, step_reward=-0.1, **settings)
    q, e, n = np.zeros((3, 12, 4))
    for _ in range(1500):
        step = run.step()
        pair, ahead = (step.state, step.action), q[step.next_state]
        if step.terminated:
            next_value = 0
        elif agent == "sarsa":
            next_value = ahead[step.next_actions[0]]
        elif agent == "expected-sarsa":
            next_value = ahead @ (0.3 / 4 + 0.7 * np.eye(4)[ahead.argmax()])
        else:
            next_value = ahead.max()
        e *= 0 if agent == "q-learning" and q[pair] < q[step.state].max() else 0.9 * 0.7
        e[e < FAINTEST] = 0
        updated = step.state if step.terminated else pair  # an exit is every action at once
        e[updated], n[updated] = 1, n[updated] + 1
        alpha = 0.3 if schedule == "constant" else np.maximum(n, 1) ** -0.8
        q += alpha * (step.reward + 0.9 * next_value - q[pair]) * e
        e *= not step.ending
        assert_allclose(run.learner.table.q, q, atol=1e-12)
        q[:] = run.learner.table.q  # or rounding would break ties differently


def test_the_list_of_traces_is_capped():
    run = Run("gridworld:four-rooms", "sarsa", gamma=1, trace_decay=1, epsilon=1, max_steps=9999)
    lengths = []
    for _ in range(100):
        run.advance(30)
        lengths.append(len(run.learner.estimate().traces[0]))
    assert max(lengths) == MOST_TRACES


def test_planning_carries_a_reward_back_without_moving():
    run = Run("rover", alpha=1, planning_steps=100)
    step = walk(run, "4", "left", "left", "left", "left")
    assert step.equation.remark == "Planning changed 3 other values."
    assert_array_equal(run.learner.table.q.T, [[100, 50, 25, 12.5, 0, 0], [100, *[0] * 5]])
    assert run.world.state_visits(run.learner.estimate().counts).sum() == 4


def test_pairs_are_imagined_alike_and_outcomes_as_often_as_they_happened():
    memory, rng = dyna.new_memory(9, 2), np.random.default_rng(0)
    for reward, next_state, ended in [(1, 5, False)] * 6 + [(3, 6, False)] * 3 + [(5, 7, True)]:
        dyna.remember(memory, Transition(2, 1, reward, next_state, 0, ended))
    dyna.remember(memory, Transition(4, 0, -1, 3, 0, False))
    imagined = [dyna.imagine(memory, rng) for _ in range(10_000)]
    seen = Counter(
        (each.state, each.action, round(each.reward, 9), each.terminated or each.next_state)
        for each in imagined
    )
    expected = {(4, 0, -1, 3): 5000, (2, 1, 2, 5): 3000, (2, 1, 2, 6): 1500, (2, 1, 2, True): 500}
    assert seen == pytest.approx(expected, rel=0.1)


@pytest.mark.parametrize(
    ("world", "change", "kept"),
    [
        ("rover", {"gamma": 0.7}, True), ("rover", {"planning_steps": 9}, True),
        ("rover", {"slip": 0.1}, False), ("rover", {"left_reward": 3}, False),
        ("gridworld", {"gamma": 0.7}, True), ("gridworld", {"step_reward": -1}, False),
        ("pendulum", {"gamma": 0.7}, False),
    ],
)  # fmt: skip
def test_the_model_is_cleared_only_when_it_has_become_untrue(world, change, kept):
    run = Run(world, "q-learning")
    assert not run.learner.table.memory.times.size
    run.set(planning_steps=2)
    run.train(50)
    run.set(**change)
    assert run.learner.table.memory.times.sum() == 50 * kept


def test_optimism_spares_endings_that_are_never_acted_from():
    run = Run("rover", initial_q=200, reward_on="arrival", epsilon=0, alpha=1)
    assert_array_equal(run.learner.table.q[:, 0], [0, 200, 200, 200, 200, 0])
    run.set(reward_on="leaving")
    assert (run.learner.table.q == 200).all()
    run.train(500)
    assert run.learner.estimate().counts.all()  # with no random moves
    run.set(reward_on="arrival")
    assert not run.learner.table.q[[0, 5]].any()
    with pytest.raises(QscopeError, match="cannot change"):
        run.set(initial_q=0)


def test_each_pair_has_its_own_step_size_until_it_explores_again():
    run = Run("rover", alpha_schedule="visits", visit_exponent=1)
    for reward in (10, 20, 30, 60):
        run.set(left_reward=reward)
        step = walk(run, "1", "left")
    assert (step.new, step.equation.remark) == (30, "α = 1/n, n = 4: the plain average.")
    assert "+ 0.25 (" in str(step.equation)
    run.learner.explore_again()
    assert walk(run, "1", "left").new == 60
    assert run.learner.estimate().counts[0, 0] == 5


def test_only_a_table_counts_visits():
    with pytest.raises(QscopeError, match="alpha_schedule must be"):
        Run("rover", "dqn", alpha_schedule="visits")


def test_remapping_keeps_what_it_knew():
    run = Run("rover", "sarsa", **EVERYTHING)
    run.train(200)
    walk(run, "4", "left")
    before = run.learner.estimate()
    run.learner.remap(np.array([1, 2]), np.array([7, 1]), 8)
    after, table = run.learner.estimate(), run.learner.table
    assert_array_equal(after.values[[7, 1]], before.values[[1, 2]])
    assert_array_equal(after.counts[[7, 1]], before.counts[[1, 2]])
    assert (np.delete(after.values, [7, 1], 0) == 2).all()
    assert not np.delete(after.counts, [7, 1], 0).any()
    assert (after.traces[0].size, table.memory.length[0], table.pending[0]) == (0, 0, -1)


@each_table
def test_the_fullest_remark_fits(agent):
    run = Run("gridworld", agent, **EVERYTHING)
    assert max(len(run.step().equation.remark) for _ in range(300)) <= 120


@each_table
@pytest.mark.parametrize("world", ["gridworld", "pendulum"])
def test_every_option_gives_the_same_bits_at_every_speed(agent, world, monkeypatch):
    def outcome(go):
        run = Run(world, agent, 5, initial_q=1, max_steps=30, epsilon=0.3)
        for change in (
            {}, {"trace_decay": 0.8}, {"trace_decay": 0, "planning_steps": 3},
            {"planning_steps": 0, "alpha_schedule": "visits"},
            {"trace_decay": 0.9, "planning_steps": 2}, {"gamma": 0.8},
        ):  # fmt: skip
            run.set(**change)
            if go == "compiled" and (job := run.speed_up()):
                job()
            for size in {"steps": [1] * 120, "slices": [1, 17, 2, 100], "compiled": [120]}[go]:
                run.step() if go == "steps" else run.advance(size)
        return [each.tobytes() for each in (*arrays_of(run.learner.table), run.record.episodes)]

    monkeypatch.setattr(fast_loops, "compiled", {})
    assert outcome("steps") == outcome("slices") == outcome("compiled")
    # The simple loop and the full one. No option made either compile again.
    assert [len(loop.signatures) for loop in fast_loops.compiled.values()] == [1, 1]


def share_wrong(run):
    """The largest error, as a share of the largest |Q*|, by value iteration of its own."""
    model, states = run.world.model, run.world.states
    best = np.zeros(model.reward.shape[:2])
    for _ in range(500):
        later = run.settings["gamma"] * best.max(axis=1)[model.next_state] * ~model.terminated
        best = (model.probability * (model.reward + later)).sum(axis=2)
    return abs(run.learner.table.q - best)[states].max() / abs(best[states]).max()


@pytest.mark.parametrize(("world", "slip"), [("rover", 0.4), ("gridworld", 0.2)])
@pytest.mark.parametrize(("planning", "steps"), [(0, 20_000_000), (3, 3_000_000)])
def test_step_sizes_by_visits_converge(world, slip, planning, steps):
    run = Run(world, slip=slip, epsilon=1, alpha_schedule="visits", planning_steps=planning)
    run.train(steps)
    assert share_wrong(run) < (0.02 if planning else 0.01)


def on_the_cliff(agent, seed):
    """The mean return while learning; then the greedy path's return, and its row at midway."""
    run = Run("gridworld:cliff", agent, seed, epsilon=0.1, alpha=0.1)
    if compile_loop := run.speed_up():
        compile_loop()
    run.train(episodes=1500)
    earned = run.record.episodes[-500:, 1].mean()
    env, act = WorldEnv(run.world.clone()), run.policy()
    (state, _), total, rows = env.reset(seed=0), 0, {}
    for _ in range(100):
        state, reward, terminated, _, _ = env.step(act(state))
        total += reward
        rows[state % 12] = state // 12
        if terminated:
            break
    return earned, total, rows.get(6, 3)


def test_sarsa_keeps_from_the_cliff_and_q_learning_walks_its_edge():
    bold, wary = (np.array([on_the_cliff(each, seed) for seed in range(20)]) for each in TABLES[:2])
    assert (wary[:, 0] > bold[:, 0] + 10).all()
    assert (bold[:, 1:] == (-13, 2)).all()
    assert (wary[:, 2] < 2).all()


@pytest.mark.filterwarnings("ignore:overflow")
def test_an_update_that_overflows_leaves_no_mark():
    run = Run("rover", gamma=1, **EVERYTHING)
    table = run.learner.table
    table.q[:] = 1e308 * np.array([1, -1, 1, -1, 1, -1])[:, None]
    before = [each.tobytes() for each in arrays_of(table)]
    with pytest.raises(LearningStopped):
        run.step()
    assert [each.tobytes() for each in arrays_of(table)] == before
