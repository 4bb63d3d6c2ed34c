import pygame


def test_a_long_label_is_wrapped_and_not_cut_short(open_window, tmp_path):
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
    title = window.run.setup.declared["reward_on"].title
    assert all(f"{title} = {each}:" in window.text() for each in ("arrival", "leaving"))
