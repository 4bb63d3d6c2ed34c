"""Compiled loops that are kept from one launch to the next."""

import os
import shutil

import pytest
from processes import ROOT, output_of

from simulator import Run

TRAIN = """
import sys
from simulator import Run
for agent in sys.argv[1:]:
    run = Run("gridworld:cliff", agent, epsilon=0.1)
    run.speed_up()()
    run.train(5000)
    print(run.learner.estimate().values.sum())
"""
FAST_ROVER = """
from simulator import Run
run = Run("rover")
run.speed_up()()
run.train(1000)
print(round(run.q_values("1").max()))
"""


@pytest.fixture
def checkout(tmp_path):
    for package in ("agents", "assets", "simulator"):
        shutil.copytree(
            ROOT / package, tmp_path / package, ignore=shutil.ignore_patterns("__pycache__")
        )
    return tmp_path


def learned_here(agent):
    run = Run("gridworld:cliff", agent, epsilon=0.1)
    run.train(5000)
    return run.learner.estimate().values.sum()


def test_each_agent_keeps_its_own_rule_and_an_edited_one_is_not_run_stale(checkout):
    """One test, since filling a cache takes seconds."""
    cache = checkout / "cache"

    def launch(*agents):
        said = output_of("-c", TRAIN, *agents, cwd=checkout, NUMBA_CACHE_DIR=str(cache))
        return list(map(float, said.split()))

    agents = "q-learning", "sarsa"
    expected = list(map(learned_here, agents))
    assert [launch(agent)[0] for agent in agents] == expected
    assert list(cache.rglob("*.nbc"))
    assert launch(*agents) == expected  # compiled at different launches, they meet in this one
    rule = checkout / "agents" / "q_learning.py"
    rule.write_bytes(rule.read_bytes().replace(b"= step.reward", b"= 2 * step.reward"))
    assert launch("q-learning") == [2 * expected[0]]


def test_it_compiles_where_no_cache_can_be_written(checkout):
    # A file in a folder's place stops even the superuser.
    blocked = checkout / "simulator" / "engine" / "__pycache__"
    blocked.touch()
    places = dict.fromkeys(("NUMBA_CACHE_DIR", "XDG_CACHE_HOME", "HOME"), str(blocked / "inside"))
    if os.name == "nt":  # where no variable moves the user's own cache
        places["NUMBA_CACHE_LOCATOR_CLASSES"] = "UserProvidedCacheLocator,InTreeCacheLocator"
    assert output_of("-c", FAST_ROVER, cwd=checkout, **places) == "100"
