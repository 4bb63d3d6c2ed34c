from dataclasses import replace

import numpy as np
import pytest
from saved_runs import CASES, action_of, go_to, meddle, same

from simulator import Run
from simulator.learners import AGENTS
from simulator.run import checkpointer
from simulator.run.timeline import Timeline


@pytest.fixture(autouse=True)
def frequent_checkpoints(monkeypatch):
    monkeypatch.setattr(checkpointer, "CHECKPOINT_SECONDS", 0.002)
    monkeypatch.setattr(checkpointer, "WORK_PER_COST", 0)


@pytest.mark.parametrize(("world", "agent", "settings"), CASES[::2] + CASES[3:16:4])
def test_going_back_and_replaying_arrives_at_the_same_run(world, agent, settings):
    run, unbroken = (Run(world, agent, **settings) for _ in range(2))
    meddle(run)
    meddle(unbroken)
    line, end = Timeline(run), run.steps
    go_to(line, 100)
    early = Run(world, agent, **settings)
    early.train(100)
    same(run, early)
    while run.steps < end:
        line.advance(40)
    same(run, unbroken)
    assert line.future is None

    first = [line.step()]
    first.append(line.step(action_of(run, 0) if run.setup.agent.acts else None))
    go_to(line, end)
    again = [line.step(), line.step()]
    for one, other in zip(first, again, strict=True):
        assert (one.story, str(one.equation)) == (other.story, str(other.equation))
        assert np.array_equal(one.new, other.new, equal_nan=True)  # NaN for an agent without Q
        assert np.array_equal(one.next_state, other.next_state)


def test_doing_something_else_starts_a_new_future():
    line = Timeline(Run("gridworld"))
    for _ in range(50):
        line.advance(20)
    go_to(line, 300)
    line.branch()
    line.run.set(alpha=1)
    while line.run.steps < 900:
        line.advance(20)
    go_to(line, 700)
    unbroken = Run("gridworld")
    unbroken.train(300)
    unbroken.set(alpha=1)
    unbroken.train(400)
    same(line.run, unbroken)


def test_a_fork_leaves_the_original_alone():
    line = Timeline(Run("lander"))
    line.advance(420)
    fork, unbroken = line.copy(), Run("lander")
    fork.run.set(wind=10)
    fork.advance(100)
    line.advance(100)
    unbroken.train(520)
    same(line.run, unbroken)
    assert not np.array_equal(fork.run.state, unbroken.state)


def test_checkpoints_share_blocks_and_stay_within_their_budget(monkeypatch):
    monkeypatch.setitem(AGENTS, "dqn", replace(AGENTS["dqn"], checkpoint_budget=6 * 2**20))
    line = Timeline(Run("pendulum", "dqn", update_every=200))
    for _ in range(150):
        line.advance(200)
    kept = line.checkpoints.kept
    distinct = {id(block): len(block) for each in kept for block in each.blocks()}
    assert sum(distinct.values()) == line.checkpoints.size <= 6 * 2**20
    assert sum(len(block) for each in kept for block in each.blocks()) > 1.5 * line.checkpoints.size
    gaps = np.diff([each.step for each in kept])
    assert kept[0].step <= 400
    assert gaps[-4:].max() <= 400 < gaps[0]
