from simulator.common.words import fixed


def test_the_car_is_driven_by_keys_and_its_update_is_seen_on_the_tiles(open_window):
    window = open_window("mountain-car", size=(1280, 720), alpha=0.5)
    window.press("right")
    window.until(lambda: window.run.steps == 1)
    text = window.text()
    for words in ("Cost to go", "It pushed right, as you asked.", "Q(s,a) = Σ 8 weights"):
        assert words in text
    window.painter.view = "Tiles"
    text = window.text()
    for words in (
        "What this update did to Q(right)",
        "−0.0625 for each tile",
        "tile 8",
        fixed(-0.5, 2),
    ):
        assert words in text
    assert "shares 8 of the 8 tiles, so its value moved by −0.5" in window.hover_text("spread")


def test_an_agent_with_probabilities_has_maps_of_them_and_of_v(open_window):
    window = open_window("mountain-car", "actor-critic")
    assert "−V" in window.text()
    window.painter.view = "Heatmaps"
    text = window.text()
    assert "the chance that it takes each action" in text
    assert "Advantage" not in text


def test_choosing_tiles_starts_a_run_with_their_own_defaults(open_window):
    window = open_window("pendulum", "sarsa")
    assert "Tiles" not in window.painter.views()
    window.context.change({"features": "tiles"})
    window.until(lambda: window.run.policy.tiles)
    assert window.run.settings["tiles"] == 4
    assert "Tiles" in window.painter.views()
