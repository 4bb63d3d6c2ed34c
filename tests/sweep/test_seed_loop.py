import numpy as np
import pytest

from simulator.engine.schedules import fall_in_words, schedule_of
from simulator.engine.streams import fresh_states, live_state
from simulator.run.setup import set_up
from simulator.sweep import batch, compiled_runs
from simulator.sweep.batch import learn_with
from simulator.sweep.trainer import Trainer

SEEDS = [7, 0, 2**32 - 1]


def test_a_used_generator_is_given_each_seeds_own_stream():
    rng, (streams, spare) = np.random.default_rng(5), fresh_states(SEEDS)
    for seed, stream in zip(SEEDS, streams, strict=True):
        rng.integers(9, dtype=np.uint32)  # which keeps half a draw
        for live, fresh in zip(live_state(rng), (stream, spare[0]), strict=True):
            live[:] = fresh
        assert rng.bit_generator.state == np.random.default_rng(seed).bit_generator.state


@pytest.mark.parametrize("measure", ["return", "distance", "best-action"])
@pytest.mark.parametrize(("unit", "length"), [("episode", 12), ("step", 230)])
def test_seeds_learned_together_equal_runs_of_their_own(measure, unit, length, monkeypatch):
    monkeypatch.setattr(compiled_runs, "FIRST_TURN", 1)  # so that runs are cut in the middle
    monkeypatch.setattr(compiled_runs, "COPIES_BYTES", 3000)
    monkeypatch.setattr(batch, "PATHS_BYTES", 1000)
    setup = set_up("gridworld", "sarsa", 0, {"trace_decay": 0.5, "planning_steps": 2})
    trainers = [Trainer(setup, unit, length, measure, compiling) for compiling in (True, False)]
    assert [bool(each.compiled) for each in trainers] == [True, False]
    together, apart = (learn_with(each, SEEDS, lambda: False) for each in trainers)
    np.testing.assert_equal(tuple(together), tuple(apart))
    assert together.errors == ("", "", "")
    assert len({*map(tuple, together.curves)}) == 3


def test_a_run_that_fails_leaves_the_next_untouched():
    setup, batches = set_up("gridworld", "q-learning", 0, {}), []
    for compiling in (True, False):
        trainer = Trainer(setup, "episode", 2, "return", compiling)
        trainer._longest = 30
        batches.append(learn_with(trainer, range(12), lambda: False))
    together, apart = batches
    assert "" in together.errors
    assert any("had not ended after 30 steps" in each for each in together.errors)
    np.testing.assert_equal(together[:-1], apart[:-1])


@pytest.mark.parametrize(("start", "falls"), [(0.05, False), (0.1, False), (0.2, True)])
def test_a_setting_is_said_to_fall_only_if_it_does(start, falls):
    values = {"alpha": start, "alpha_schedule": "linear", "alpha_end": 0.1, "alpha_steps": 9}
    assert bool(fall_in_words("alpha", values)) == falls
    assert bool(schedule_of(values, "alpha", 0, False).steps) == falls
