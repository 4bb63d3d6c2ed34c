"""A long run's memory."""

import platform
from pathlib import Path

import pytest

from simulator.checkpoints import BLOCK
from simulator.live.jobs import Worker
from simulator.live.memory import Trimmer


def resident_megabytes():
    (line,) = (
        each for each in Path("/proc/self/status").read_text().split("\n") if "VmRSS" in each
    )
    return int(line.split()[1]) / 1000


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="only glibc keeps the gaps")
def test_the_gaps_between_kept_blocks_are_handed_back():
    blocks = [bytes([1]) * BLOCK for _ in range(2000)]  # 131 MB
    del blocks[1::2]
    before, worker = resident_megabytes(), Worker("trimmer")
    Trimmer(worker).update()
    worker.submit(lambda: None).result()
    worker.close()
    assert resident_megabytes() < before - 50
