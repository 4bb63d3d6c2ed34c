import numpy as np
import pytest

from simulator.ui.panels.clipping import bar_edges
from simulator.ui.panels.insets import InsetOptions


@pytest.mark.parametrize("clip", [0.01, 0.2, 0.35, 1])
def test_no_bar_lies_across_an_edge_of_the_band(clip):
    edges = bar_edges(clip)
    assert all(np.isclose(edges, ratio).any() for ratio in (1 - clip, 1, 1 + clip))


def test_the_actor_and_the_clipping_of_its_latest_batch_are_shown(open_window):
    window = open_window("rover", "ppo", size=(1280, 720), rollout=32, epochs=5, clip=0.02)
    before = window.run.policy
    assert "It has 0 steps, and learns after 32 more." in window.text()
    window.click("Network")
    for _ in range(5):
        steps = max(window.run.steps, 31)
        window.press("c")
        window.until(lambda steps=steps: window.run.steps > steps)
    assert window.run.steps == 36

    batch, now = window.run.clipping.moves.batch, window.run.policy
    old, new = (each.chances(batch.states)[range(32), batch.actions] for each in (before, now))
    chosen = np.isin(batch.states[:, 0], (1, 2, 3, 4))  # an exit is no choice
    old, new, better = old[chosen], new[chosen], batch.advantages[chosen] > 0
    clipped = np.where(better, new / old > 1.02, new / old < 0.98)
    text = window.text()
    assert clipped.any()
    assert f"{clipped.mean():.0%} of the latest batch's {len(old)} choices are clipped" in text
    assert "after 5 epochs" in text
    for side in better, ~better:
        assert f"π {old[side].mean():.1%} → {new[side].mean():.1%}" in text
    assert all(f"{chance:.1%}" in text for chance in now.chances([window.run.state])[0])


def test_a_network_shows_only_the_actions_that_the_state_has(open_window):
    window = open_window("mdp:max-bias", "dqn")
    window.context.kept(InsetOptions).chosen = "Online and target"
    window.press("n", "b")
    assert "target network" in (text := window.text())
    window.click("Network")
    assert "inf" not in (text + window.text()).replace("−", " ").split()
    assert window.ui.find("network output right")
    assert not window.ui.find("network output b1")
