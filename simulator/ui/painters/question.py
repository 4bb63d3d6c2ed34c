"""The strip over the exact view: whose values, and with how many steps left."""

import time
from concurrent.futures import Future
from functools import partial

import numpy as np
from pygame import FRect

from agents.exploration import action_probabilities
from agents.rule import Array
from simulator.evaluation.answers import Answer, answer
from simulator.learners.ranking import acting_chances
from simulator.ui.context import Context
from simulator.ui.toolkit.theme import NUMBER, SMALL
from simulator.ui.toolkit.widgets import choices_of
from simulator.worlds.world import FiniteWorld

BEST, UNIFORM = "the best policy", "a random policy"
AGENT, PAINTED = "the agent's own policy", "a policy you paint"
POLICIES = {
    BEST: "Q*: what each action is worth if every later one is the best.",
    UNIFORM: "What each action is worth if every later one is drawn at random.",
    AGENT: "What each action is worth if the agent goes on exploring as it does now.",
    PAINTED: "Click an action of a state to choose it there; click again to leave it to chance.",
}
LETTERS = {"Q": "A value for each action.", "V": "A value for each state."}
STEPS_LEFT = (*range(1, 21), 25, 30, 40, 50, 75, 100, None)
FOLLOW_SECONDS = 0.3  # between solutions for a policy that is still learning


class Question:
    def __init__(self, context: Context) -> None:
        self._context = context
        self.policy, self.letter = BEST, "Q"
        self.steps_left: int | None = None
        self._painted: Array = np.ones((0, 0), bool)
        self._asked: object = None
        self._asked_at = 0.0
        self._pending: Future[Answer] | None = None
        self._answer: Answer | None = None

    @property
    def symbol(self) -> str:
        return self.letter + ("*" if self.policy == BEST else "π")

    def paint(self, state: int, action: int | None) -> None:
        """With no action given, the one after the present choice."""
        now = self._painted[state]
        if action is None:
            actions = self._context.run.world.actions_in(state)
            later = (each for each in actions if now.all() or each > now.argmax())
            action = next(later, int(now.argmax()))
        chosen = np.arange(self._painted.shape[1]) == action
        self._painted = self._painted.copy()
        self._painted[state] = True if np.array_equal(self._painted[state], chosen) else chosen

    def answer(self, world: FiniteWorld) -> Answer | None:
        """The newest there is. A better one is asked for if need be."""
        run = self._context.run
        shape = world.model.size, len(world.actions)
        if self._painted.shape != shape:
            self._painted, self._answer = np.ones(shape, bool), None
        if self.policy == BEST and self.steps_left is None:
            solution = run.check.solution if run.check else None
            if solution and self._asked is not solution:
                self._asked, self._pending = solution, None
                self._answer = Answer(solution.q, solution.q.max(axis=1), solution.best)
            return self._answer if solution else None
        if self._pending and self._pending.done():
            done, self._pending = self._pending.result(), None
            self._answer = done if done.q.shape == shape else None
        self._ask(world)
        return self._answer

    def _ask(self, world: FiniteWorld) -> None:
        context, run = self._context, self._context.run
        learning = (run.steps, dict(run.settings)) if self.policy == AGENT else None
        asking = world, self.policy, self.steps_left, self._painted.tobytes(), learning
        if asking == self._asked or self._pending:
            return
        too_soon = time.monotonic() < self._asked_at + FOLLOW_SECONDS
        if learning and context.snapshot.playing and too_soon:
            return
        policy = None
        if self.policy == AGENT:
            policy = acting_chances(run.policy, np.arange(world.model.size), run.settings)
        elif self.policy != BEST:
            policy = action_probabilities(
                world.masked(self._painted), float(self.policy == UNIFORM)
            )
        self._asked, self._asked_at = asking, time.monotonic()
        solve = partial(answer, world, run.settings["gamma"], policy, self.steps_left)
        self._pending = context.in_background(solve)

    def draw(self, rect: FRect) -> None:
        ui, canvas, theme = self._context.ui, self._context.canvas, self._context.theme
        if self._context.run.world.has_choices:  # one action leaves one policy, and Q is V
            tabs = ui.tabs(choices_of(self, "letter", LETTERS, "{} of".format), rect.topleft, 12)
            box = FRect(tabs.right + 8, rect.top + 1, min(216, rect.width - 390), 30)
            policies = choices_of(self, "policy", POLICIES)
            ui.dropdown("policy", self.policy, box, policies, POLICIES[self.policy])

        index, last = STEPS_LEFT.index(self.steps_left), len(STEPS_LEFT) - 1

        def go_to(wanted: float) -> None:
            self.steps_left = STEPS_LEFT[min(max(round(wanted), 0), last)]

        track = FRect(0, rect.top + 9, 160 if rect.width > 640 else 110, 14)
        track.right = rect.right - 84
        canvas.text("Steps left", (track.left - 16, track.centery), SMALL, theme.dim, "right")
        ui.slider(
            "steps left", track, index / last, lambda share: go_to(share * last),
            lambda way: go_to(index + way),
            "Only rewards within this many steps count. The best action can depend on how many "
            "are left.",
        )  # fmt: skip
        text = str(self.steps_left or "no limit")
        canvas.text(text, (track.right + 16, track.centery), NUMBER.sized(13), theme.accent)
