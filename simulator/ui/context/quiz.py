"""“Hide answers”: exact values and the newest update stay masked until a guess has been typed."""

import math
from collections.abc import Callable
from dataclasses import replace

from pygame import FRect

from simulator.common.errors import QscopeError
from simulator.common.settings import parse_number
from simulator.common.words import brief
from simulator.explain.step import Step
from simulator.learners.policy import Policy
from simulator.session.snapshot import RunView
from simulator.ui.toolkit.theme import Style
from simulator.ui.toolkit.widgets import Widgets

LARGEST_GUESS = 1e12
Guesser = Callable[[float], object]


def parse_guess(text: str) -> float:
    try:
        number = parse_number(text)
    except QscopeError:
        whole, decimal = text.strip().replace(",", ""), text.strip().replace(",", ".")
        raise QscopeError(f"Do you mean {whole} or {decimal}? Type it without a comma.") from None
    if number is None:
        raise QscopeError("Type a number, such as 12.5 or −3.")
    if abs(number) > LARGEST_GUESS:
        raise QscopeError("That number is too large.")
    return number


def draw_guess_field(
    ui: Widgets, name: str, box: FRect, guess: Guesser, tip: str, prompt: str, style: Style
) -> None:
    """Typing the start of a number anywhere in the window opens it."""

    def accept(text: str) -> None:
        guess(parse_guess(text))

    ui.field(name, box, "", accept, tip, style, "left", prompt, lambda key: key in "0123456789-+.,")


def feedback(guess: float, answer: float) -> str:
    close = math.isclose(guess, answer, rel_tol=0.02, abs_tol=1e-3)
    mark = "✓ Right" if close else "✗ Not quite"
    return f"{mark}: you said {brief(guess, 4)}, and it is {brief(answer, 4)}."


class Quiz:
    def __init__(self) -> None:
        self.on = False
        self.unguessed: Step | None = None
        self.revealed: frozenset[tuple[int, int]] = frozenset()  # exact values that were guessed
        self._before: Policy | None = None

    def watch(self, before: RunView | None, run: RunView, playing: bool) -> None:
        if before is None or before.world is not run.world:
            self.revealed = frozenset()
        if not self.on or playing or run.step is not self.unguessed:
            self.unguessed = None
        stepped = before and before.setup is run.setup and before.steps == run.steps - 1
        if not (self.on and before and stepped and not playing and run.step):
            return
        # Someone who pulls a bandit's arms blind needs the number keys for the next pull.
        if run.step.equation.lines and not (run.world.one_step and run.step.choice == "user"):
            self.unguessed, self._before = run.step, before.policy

    def masked(self, run: RunView) -> RunView:
        """While an update is being guessed, the stage keeps the values from before it."""
        policy = (self.on and self.unguessed and self._before) or run.policy
        return replace(run, check=None, policy=policy, estimate=policy.estimate)
