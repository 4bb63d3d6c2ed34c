"""What older files did not record is filled in as their version had it."""

from pathlib import Path

import pytest
from saved_runs import description

from simulator import Run
from simulator.run.saving.migrations import migrated
from simulator.run.setup import set_up

SAVED = Path(__file__).parents[1] / "saved"


@pytest.mark.parametrize("version", [1, 2])
def test_an_older_network_has_no_layer_norm_and_does_not_stop_early(version):
    run = Run.load(SAVED / f"format-{version}-network.qscope")
    assert not (run.learner.agent.shape.layer_norm or run.settings["stop_runaway"])


def test_a_swing_up_of_format_1_keeps_its_bins():
    data = description(SAVED / "format-1-table.qscope")
    data["world"] |= {"name": "pendulum:swing-up", "kind": "pendulum"}
    setup = set_up("pendulum:swing-up", "q-learning", 0, {}, axes=migrated(data)["axes"])
    assert [axis.bins for axis in setup.axes] == [7, 7, 36, 25]
