"""Both sides of a race face one task, and are shown by one measure."""

from types import SimpleNamespace

from simulator.run.setup import same_task, set_up
from simulator.ui.context.playback import playing_caption


def test_the_task_is_kept_unless_the_user_chose_otherwise():
    table = set_up("gridworld", "q-learning", 0, {}).values
    assert same_task(set_up("gridworld", "dqn", 0, {}), table) == {"random_starts": False}
    assert same_task(set_up("gridworld", "dqn", 0, {"random_starts": True}), table) == {}


def test_the_length_of_a_step_is_the_agents_own():
    other = set_up("lander", "q-learning", 0, {"hold": 7, "gamma": 0.5, "main_engine_reward": -1})
    assert same_task(set_up("lander", "dqn", 0, {}), other.values) == {"main_engine_reward": -1}


def test_a_fork_under_another_agent_keeps_the_task(open_window):
    window = open_window("gridworld")
    window.press("f")
    window.click("agent", "menu DQN")
    assert window.run.agent.name == "dqn"
    assert not window.run.settings["random_starts"]
    assert not window.run.rival.settings["random_starts"]


def test_a_race_of_two_rewards_shows_the_plain_score(open_window):
    window = open_window("helicopter:lecture")
    assert "SCORE" in window.text()
    window.press("f")
    window.click("shaping")
    assert window.run.settings["shaping"] != window.run.rival.settings["shaping"]
    assert "SCORE AND REWARD" not in window.text()
    snapshot = SimpleNamespace(run=window.run, playing=True)
    caption = playing_caption(snapshot, SimpleNamespace(rollout=True, scores=[-998]))
    assert caption == "Demo of their best moves after 0 training steps"
