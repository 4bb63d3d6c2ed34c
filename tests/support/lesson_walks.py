"""What a student does on each page of the built-in lessons."""

from assets import FOLDER

FILES = sorted((FOLDER / "lessons").glob("*.toml"))


WALKS = [
    [(12.5, ["left"] * 4), ("right", []), (0.4 ** (1 / 3), [("gamma", 0.8)])],
    [(0, []), ("right", [("slip", 0.3)]), ("right", [("step_reward", -2)])],
    [(12.5, ["n"] * 5), (10, ["space"])],
    [(20, ["right"]), (10, ["right"]), (7.5, ["right"])],
    [("Far off", ["space"]), ("Within 5%", [("epsilon", 0.3), "space"])],
    [("Still far off", ["space"]), ("Within 5%", [["alpha_schedule", "menu visits"], "space"])],
    [("SARSA", ["space"]), ("Q-learning's", []), ("SARSA", [])],
    [("Under 5%", ["space"]), ("With replay", ["space"]), ("Still far off", ["space"])],
    [
        ("Much longer", ["space"]),
        ("Below 0: it crashes", [("main_engine_reward", -10), "space"]),
    ],
]
