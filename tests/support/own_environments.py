"""Environment files such as students write."""

LADDER = '''\
import gymnasium
from gymnasium import spaces

PRIZE = 2.0


class Ladder(gymnasium.Env):
    """Action 1 climbs a rung, and action 0 falls to the ground."""

    def __init__(self, rungs=3, bonus=0.0, max_steps=7, colour="red", greased=False, fees=None):
        self.observation_space = spaces.Discrete(rungs + 1)
        self.action_space = spaces.Discrete(2)
        self.rungs, self.bonus = rungs, bonus
        self.given = max_steps, colour, greased, fees

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.rung = 0
        return self.rung, {}

    def step(self, action):
        self.rung = self.rung + 1 if action else 0
        top = self.rung == self.rungs
        return self.rung, (PRIZE + self.bonus) * top, top, False, {}
'''
TOP_LINE = 23
RICHER = LADDER.replace("PRIZE = 2.0", "PRIZE = 5.0")
TALLER = LADDER.replace("rungs=3", "rungs=4")
TWO = LADDER + "\n\nclass Stool(Ladder):\n    def __init__(self):\n        super().__init__(1)\n"


def with_line(code):
    """In place of `TOP_LINE`."""
    return LADDER.replace("top = self.rung == self.rungs", code)


def written(folder, text=LADDER, name="ladder.py"):
    (folder / name).write_text(text, "utf-8")
    return str(folder / name)
