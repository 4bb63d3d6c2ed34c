"""The first slider as the agent's way of exploring, and the menus grouped by topic."""

from simulator.learners import AGENTS


def test_the_first_slider_follows_the_way_of_exploring(open_window):
    window = open_window("rover", "sarsa", size=(1280, 720), n_step=2)
    find = window.context.ui.find
    window.click("exploration", "menu Softmax")
    window.enter("temperature", "2")
    window.press("n")
    text = window.text()
    assert "a Q higher by 1.4 is twice as likely" in text and "a chance of 50%" in text
    assert not find("epsilon") and "temperature" in window.run.marks[-1].names

    window.enter("gamma", "0.9")
    assert "raise τ to make it explore more" in window.text() and not find("Relearn")

    window.click("agent")
    text, screen = window.text(), window.context.canvas.rect
    assert "TEMPORAL DIFFERENCE" in text and "POLICY GRADIENTS" in text
    assert screen.contains(find("menu New rule…").rect)
    window.click("menu Q-learning")  # which has no n
    assert (window.run.agent.name, window.run.settings["temperature"]) == ("q-learning", 2)


def test_a_bandit_shows_nothing_that_looks_ahead(open_window):
    text = open_window("bandit", "sarsa").text()
    assert "Initial Q" in text and "Traces" not in text and "Discount" not in text


def test_every_agent_has_a_topic():
    assert "Other" not in {kind.topic for kind in AGENTS.values()}
