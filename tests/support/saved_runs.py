"""Runs with everything done to them, and looking into their files."""

import json
import zipfile

import numpy as np

from simulator.worlds.gridmap import Cell

TABLES = {"trace_decay": 0.5, "planning_steps": 2}


CASES = [
    (world, agent, settings)
    for world in ("rover", "gridworld", "pendulum", "lander")
    for agent, settings in (
        ("q-learning", TABLES), ("sarsa", TABLES), ("expected-sarsa", {}), ("dqn", {"buffer": 400}),
    )
] + [
    (world, agent, {"each_step": "backup", "gamma": 0.999, "slip": 0.4})
    for world in ("rover", "gridworld")
    for agent in ("value-iteration", "policy-iteration")
] + [
    ("pendulum:swing-up", "dqn", {"recipe": "fitted"}),
    ("lander:windy", "dqn", {"recipe": "online"}),
    ("gridworld:random-maze", "q-learning", {"maze_rows": 9}),
] + [
    (world, agent, settings)
    for agent, settings in (
        ("monte-carlo", {}), ("double-q", {"exploration": "ucb"}), ("sarsa", {"n_step": 3}),
        ("reinforce", {}), ("actor-critic", {}), ("ppo", {"rollout": 128}),
    )
    for world in ("mdp:max-bias", "gridworld", "mountain-car")
] + [
    ("bandit", "q-learning", {"exploration": "softmax"}),
]  # fmt: skip


def go_to(line, step):
    line.jump_toward(step)
    while line.run.steps < step:
        line.replay_toward(step, 97)


def action_of(run, place):
    """Of those that the present state has."""
    return int(run.world.actions_in(run.state)[place])


def meddle(run):
    """Half a run, with everything done to it that a person can do."""
    run.train(250)
    run.set(gamma=0.95)
    if run.setup.agent.acts:
        run.step(action_of(run, 1))
    if "epsilon" in run.settings:
        run.set(epsilon=0.4, epsilon_schedule="linear")
    if run.world.layout:
        run.edit(run.world.layout.resized(6, 7).painted([(3, 3)], Cell.TERMINAL, 0.5))
    run.train(250)
    if run.world.kind in ("pendulum", "lander"):
        run.set(gravity=9)
        run.shove((0.2, 0.1))
    run.train(7)


def same(one, other):
    ours, theirs = one.arrays(), other.arrays()
    assert ours.keys() == theirs.keys()
    for name in ours:
        assert np.array_equal(ours[name], theirs[name]), name
    assert np.array_equal(one.state, other.state)
    assert (one.progress, one.settings, one.marks) == (other.progress, other.settings, other.marks)
    assert one.run_state().rng == other.run_state().rng


def rewritten(path, entries):
    with zipfile.ZipFile(path) as archive:
        entries = {name: archive.read(name) for name in archive.namelist()} | entries
    with zipfile.ZipFile(
        target := path.with_name("changed.qscope"), "w", zipfile.ZIP_DEFLATED
    ) as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    return target


def description(path):
    with zipfile.ZipFile(path) as archive:
        return json.loads(archive.read("run.json"))
