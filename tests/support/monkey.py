"""A seeded driver of random input at full learning speed.

For a long run:  python tests/support/monkey.py 100000 [SEED]
"""

import logging
import math
import os
import random
import sys
import tempfile
import time
from pathlib import Path

KEYS = [
    "space",
    "space",
    "a",
    "n",
    "b",
    "c",
    "e",
    "r",
    "m",
    "f",
    "h",
    "g",
    "p",
    "v",
    "up",
    "down",
    "left",
    "right",
    "tab",
    "tab",
    "return",
    "escape",
    "/",
    "=",
    "-",
]
TEXTS = ["0", "1", "0,5", "-3", "7", "40", "1e9", "nan", "", "abc", "ü<b>", "run", "0.1, 0.9"]
SIZES = [(960, 540), (1280, 720), (1440, 900), (1920, 1080), (1000, 1200)]
# These would leave the folder that it may write in, or start long work in other processes.
AVOIDED = ("Up", "Home", "places", "Autosaves", "many count", "many length", "Export")
AVOIDED += ("menu GIF", "menu PNG", "menu SVG", "menu CSV")


class Monkey:
    def __init__(self, window, folder, seed):
        import pygame

        self.pygame, self.window, self.random = pygame, window, random.Random(seed)
        self.folder, self.events = folder, 0
        (folder / "map.txt").write_text("S . . 1\n. # C -1\n")
        (folder / "bad.txt").write_text("S ?\n1\n")
        (folder / "bad.qscope").write_bytes(b"PK\x03\x04 cut")

    def post(self, kind, **fields):
        self.events += 1
        self.window.post(getattr(self.pygame, kind), **fields)

    def point(self):
        """Usually on a control, and sometimes anywhere."""
        ui, chance = self.window.ui, self.random
        hit_areas = [
            hit_area for hit_area in ui.hit_areas if hit_area.rect.width and hit_area.rect.height
        ]
        for _ in range(20):
            rect = (
                chance.choice(hit_areas).rect
                if hit_areas and chance.random() < 0.9
                else ui.canvas.rect
            )
            x, y = chance.uniform(rect.left, rect.right), chance.uniform(rect.top, rect.bottom)
            position = round(x * ui.canvas.scale), round(y * ui.canvas.scale)
            under = ui.hit_area_at(tuple(each / ui.canvas.scale for each in position))
            if not (under and under.name.startswith(AVOIDED)):
                return position
        return 0, 0

    def move(self, buttons=(0, 0, 0)):
        position = self.point()
        self.post("MOUSEMOTION", pos=position, rel=(1, 1), buttons=buttons)
        return position

    def click(self, moves=0):
        position = self.move()
        self.post("MOUSEBUTTONDOWN", pos=position, button=1)
        for _ in range(moves):
            self.window.app.frame()
            position = self.move((1, 0, 0))
        self.post("MOUSEBUTTONUP", pos=position, button=1)

    def press(self, name, mod=0):
        if name == "return" and self.window.ui.focus.startswith(AVOIDED):
            return
        for kind in ("KEYDOWN", "KEYUP"):
            self.post(kind, key=self.pygame.key.key_code(name), mod=mod, unicode="")

    def act(self):
        chance, window = self.random, self.window
        roll = chance.random()
        if window.ui.typing and roll < 0.8:
            self.post("TEXTINPUT", text=chance.choice(TEXTS))
            self.press(chance.choice(["return", "return", "escape"]))
        elif roll < 0.45:
            self.click()
        elif roll < 0.6:
            self.click(moves=chance.randint(1, 3))
        elif roll < 0.85:
            self.press(chance.choice(KEYS))
        elif roll < 0.88:
            self.press(chance.choice("ssozzy=-"), self.pygame.KMOD_CTRL)
        elif roll < 0.92:
            self.move((0, 0, 1))
            self.post("MOUSEWHEEL", x=0, y=chance.randint(-4, 4))
        elif roll < 0.93:
            window.app.window.size, self.events = chance.choice(SIZES), self.events + 1
        elif roll < 0.945:
            self.post("DROPFILE", file=str(chance.choice(sorted(self.folder.iterdir()))))
        elif window.context.snapshot.run:
            from simulator.session.commands import playing  # a long run sets its path first

            window.session.send(
                lambda driver: (playing.set_speed(driver, math.inf), playing.play(driver))
            )
        window.app.frame()

    def run(self, events):
        while self.events < events:
            for _ in range(20):
                self.act()
            self.window.settle()  # fails if the learner has hung


def main(events, seed=0):
    sys.path.insert(0, str(Path(__file__).resolve().parents[2]))
    from processes import home_in

    with tempfile.TemporaryDirectory() as folder:
        os.environ |= home_in(folder) | {"SDL_VIDEODRIVER": "dummy"}
        from window import Window

        (files := Path(folder) / "files").mkdir()
        os.chdir(files)
        errors, began = [], time.monotonic()
        logging.getLogger().addFilter(lambda record: errors.append(record) or True)
        window = Window("gridworld", speed=math.inf)
        try:
            Monkey(window, files, seed).run(events)
        finally:
            window.app.close()
    print(f"{events:,} events in {time.monotonic() - began:.0f} s, {len(errors)} errors")
    return bool(errors)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
