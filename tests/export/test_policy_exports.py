"""The heatmap and the steps of agents that learn probabilities."""

import numpy as np
import pytest
from exports import rows_of

from simulator import Run
from simulator.common.words import percentage
from simulator.export.kinds import check_applies, kind_for
from simulator.run.experiment import Experiment
from simulator.ui.exporting.writers import writer_of


def exported(run, path, what):
    kind, experiment = kind_for(path, what), Experiment.around(run)
    check_applies(kind, experiment)
    writer_of(kind, None)(experiment, path, lambda share: None)
    return path


@pytest.mark.parametrize("world", ["rover", "mdp"])
def test_the_heatmap_has_each_chance(tmp_path, world):
    run = Run(world, "actor-critic")
    run.train(steps=60)
    figure = exported(run, tmp_path / "h.svg", "heatmap").read_text("utf-8")
    chances = run.action_probabilities(2 if world == "rover" else "cool")
    assert all(f"{each:.0%}" in figure for each in chances) and "Q(s" not in figure


def test_every_move_of_reinforce_has_its_own_return_and_advantage(tmp_path):
    run = Run("rover", "reinforce")
    run.train(episodes=2)
    while run.last_length < 4:
        run.train(episodes=1)
    rows = rows_of(exported(run, tmp_path / "s.csv", "steps"))
    paid = float(rows[-1]["reward"])
    for later, row in enumerate(reversed(rows)):
        assert float(row["return"]) == pytest.approx(paid * 0.5**later)
        assert float(row["advantage"]) == pytest.approx(paid * 0.5**later - float(row["v"]))
    first = rows[0]
    now = run.action_probabilities(int(first["state"]) - 1)[int(first["action"] == "right")]
    assert float(first["new_chance"]) == now != float(first["chance"])
    assert float(rows[-1]["chance"]) == 1


def test_the_critic_moves_by_its_share_of_each_advantage(tmp_path):
    run = Run("mdp", "actor-critic", value_alpha=0.25)
    run.train(episodes=2)
    rows = rows_of(exported(run, tmp_path / "s.csv", "steps"))
    v, new, advantage = ([float(row[name]) for row in rows] for name in ("v", "new_v", "advantage"))
    assert np.subtract(new, v) == pytest.approx(0.25 * np.array(advantage)) and any(advantage)
    assert "reward_reward" not in rows[0]


def test_a_rare_move_does_not_read_as_impossible():
    written = [percentage(each) for each in (0, 0.002, 0.5, 0.998, 1)]
    assert written == ["0%", "<1%", "50%", ">99%", "100%"]
