"""Speed "auto", played against a fake clock."""

import math
import time
from itertools import pairwise
from types import SimpleNamespace

import numpy as np
import pytest

from simulator.run.run import Run
from simulator.run.timeline import Timeline
from simulator.session import open_run as open_run_module
from simulator.session import player as player_module
from simulator.session.jobs import Workers
from simulator.session.notices import Notices
from simulator.session.open_run import OpenRun
from simulator.session.pace import Pace, natural_rate
from simulator.session.player import Mode, Player


@pytest.fixture
def play(monkeypatch):
    """Plays a new run. Gives it, each pause for news, and when the equation changed."""
    workers, clock = Workers(), SimpleNamespace(now=0.0, perf_counter=time.perf_counter)
    clock.monotonic = lambda: clock.now
    for module in (player_module, open_run_module):
        monkeypatch.setattr(module, "time", clock)
    monkeypatch.setattr(OpenRun, "steps_allowed", 10_000)  # nothing is solved or tested here

    def play(world, seed, seconds, agent=None, speed=None):
        clock.now, pauses, samples = 0.0, [], set()
        open_run = OpenRun(Timeline(Run(world, agent, seed)), workers)
        player = Player(speed, Notices())
        player.start(Mode.PLAYING)
        while clock.now < seconds:
            before = open_run.run.steps
            wait = player.play(open_run, math.inf)
            if open_run.run.steps > before and (pause := open_run.pace.pause_left):
                step, story = open_run.timeline.last_step, open_run.pace.story
                pauses.append(SimpleNamespace(at=clock.now, length=pause, step=step, story=story))
            samples.add(open_run.recent.sample_time)
            clock.now += max(wait, 0.0005)  # about what an explained step costs
        return open_run.run, pauses, sorted(samples)

    yield play
    workers.close()


@pytest.mark.parametrize("world", ["gridworld", "rover"])
@pytest.mark.parametrize("seed", range(5))
def test_value_is_followed_from_the_first_reward_to_the_start(play, world, seed):
    run, pauses, _ = play(world, seed, 28)
    first, last = pauses[0], pauses[-1]
    assert first.at < 3 and first.length > 2 and first.step.reward and first.step.old == 0
    risen = {each.step.state for each in pauses if each.step.new > 0}
    assert risen >= set(run.world.model.starts) and "start" in last.story
    assert all(one.length > 0.3 and one.at + one.length <= two.at for one, two in pairwise(pauses))
    alone = Run(world, seed=seed)
    alone.train(run.steps)
    assert all(np.array_equal(array, run.arrays()[name]) for name, array in alone.arrays().items())


def test_the_gridworld_is_solved_well_inside_the_minute(play):
    assert play("gridworld", 0, 45)[0].solved()


def test_on_the_cliff_only_a_few_of_the_changes_are_stopped_for(play):
    run, pauses, _ = play("gridworld:cliff", 0, 9)
    assert pauses[0].at == 0 and 3 <= len(pauses) <= 5 and run.steps > 20


def test_at_speed_the_equation_changes_slowly_enough_to_read(play):
    *_, samples = play("gridworld", 0, 8, speed=500)
    gaps = np.diff(samples[-4:])
    assert (gaps >= 1.5).all() and (gaps < 3.5).all()


def test_a_planners_first_sweeps_come_one_at_a_time(play):
    assert 4 <= play("gridworld", 0, 6, "value-iteration")[0].steps <= 6
    assert play("gridworld", 0, 30, "value-iteration")[0].learner.settled


def test_a_continuous_world_starts_in_real_time_and_covers_its_effort_in_half_a_minute():
    run = Run("pendulum")
    pace, rates = Pace(run), []
    for _ in range(300):
        rates.append(pace.rate)
        pace.elapse(0.1)
    assert set(rates[:60]) == {natural_rate(run.world)}
    assert sum(rates[:250]) / 10 < run.setup.tuning.effort < sum(rates) / 10
