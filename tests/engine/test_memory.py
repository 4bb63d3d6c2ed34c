"""A long run's memory."""

import gc
import platform
import tracemalloc

import pytest
from memory import resident_megabytes
from processes import output_of

from simulator import Run
from simulator.run.checkpoints import BLOCK
from simulator.session.jobs import Worker
from simulator.session.memory import Trimmer

pytestmark = pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="asks glibc and /proc")


def test_the_gaps_between_kept_blocks_are_handed_back():
    blocks = [bytes([1]) * BLOCK for _ in range(2000)]  # 131 MB
    del blocks[1::2]
    before, worker = resident_megabytes(), Worker("trimmer")
    Trimmer(worker).update()
    worker.submit(lambda: None).result()
    worker.close()
    assert resident_megabytes() < before - 50


@pytest.mark.parametrize("world", ["lander", "gym:LunarLander-v3"])
def test_box2d_episodes_leave_nothing_behind(world):
    pytest.importorskip("Box2D")
    script = f"""
import gc
from simulator.gym_env import WorldEnv
from simulator.worlds import make_world
from memory import resident_megabytes
env = WorldEnv(make_world({world!r}))
def after(episodes):
    for seed in range(episodes):
        env.reset(seed=seed)
    gc.collect()
    return resident_megabytes()
print(-after(500) + after(3000))
"""
    # In a process of its own, where no earlier test has left room to leak into.
    assert float(output_of("-c", script, PYTHONPATH="tests/support").split()[-1]) < 1.5  # not 5


@pytest.mark.parametrize("world", ["gridworld", "pendulum"])
def test_slices_of_the_compiled_loop_leave_nothing_behind(world):
    run = Run(world, "q-learning")
    run.train(100_000)
    assert run.speed_up() is None  # it is compiled already

    def bytes_after(slices):
        for _ in range(slices):
            run.advance(1)
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    try:
        before = bytes_after(5000)  # by which Python's own caches are full
        assert bytes_after(5000) - before < 80_000  # 48 bytes a slice would be 240,000
    finally:
        tracemalloc.stop()
