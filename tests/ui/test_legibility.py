"""Nothing covers what is to be read, and the arrow keys stay with the agent."""

from simulator.session.commands import messages


def test_arrows_drive_after_a_drag_and_a_notice_has_room_when_enlarged(open_window):
    window = open_window("gridworld", size=(1280, 720))
    window.drag("gamma", window.along("gamma", 0))
    window.press("right")
    assert (window.run.steps, window.run.settings["gamma"]) == (1, 0)
    window.press("z")
    window.session.send(lambda driver: messages.complain(driver, "that will not do"))
    window.settle()
    assert not window.ui.find("notice").rect.collidelistall(list(window.context.cards.values()))
