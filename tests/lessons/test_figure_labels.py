import re

import pygame


def test_a_label_that_is_cut_short_keeps_the_value_that_tells_series_apart(open_window, tmp_path):
    (path := tmp_path / "lesson.toml").write_text(
        """
        [[page]]
        text = "Two set-ups."
        start = { world = "rover", reward_on = "leaving" }
        many_runs = { runs = 2, episodes = 5, comparisons = [{ reward_on = "arrival" }] }
        """
    )
    window = open_window("rover", size=(1280, 720))
    window.post(pygame.DROPFILE, file=str(path))
    window.until(lambda: (view := window.context.snapshot.many_runs) and view.figure)
    assert sorted(re.findall(r"… = (arrival|leaving):", window.text())) == ["arrival", "leaving"]
