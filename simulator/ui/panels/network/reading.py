"""What the user is asking of the network, and the numbers that answer it."""

import math
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from agents.exploration import MISSING, best_actions
from agents.rule import Array
from simulator.learners.policy import Network
from simulator.ui.context import Context
from simulator.ui.panels.network.plane import RESOLUTION, plane_through

MULTIPLICATIONS = 40e6  # for one drawing; a larger network gets coarser tiles
COARSEST = 8
# Lines into the output, into each unit that those reach, and between any two layers.
INTO_OUTPUT, INTO_UNIT, MOST_LINES = 4, 2, 6


@dataclass
class Question:
    """It lasts as long as the run and its map do."""

    subject: tuple[object, object] = (None, None)
    what_if: Any = None  # a state, in place of the live one
    action: int | None = None  # followed in place of the best
    unit: int = 0  # enlarged while its layer has the keyboard
    pages: dict[str, int] = field(default_factory=dict)

    def back_to_live(self) -> None:
        self.what_if = None


def question_of(context: Context) -> Question:
    question, run = context.kept(Question), context.run
    setup, layout = question.subject
    finite, what_if = run.world.finite, question.what_if
    gone = finite and what_if is not None and what_if not in finite.states
    if setup is not run.setup or layout is not run.world.layout or gone:
        vars(question).update(vars(Question((run.setup, run.world.layout))))
    return question


def state_in_view(context: Context) -> Any:
    what_if = question_of(context).what_if
    return context.run.world.state_of(context.shown.state) if what_if is None else what_if


class Link(NamedTuple):
    """A weight. Layer 0 leads from the inputs."""

    layer: int
    source: int
    target: int
    contribution: float


def strongest_links(contributions: list[Array]) -> list[Link]:
    """Unbroken paths, followed back from the output along the largest contributions."""
    links: list[Link] = []
    targets, each = [int(np.abs(contributions[-1]).sum(axis=0).argmax())], INTO_OUTPUT
    for layer, parts in reversed([*enumerate(contributions)]):
        ranked = [
            (rank, Link(layer, source, target, float(parts[source, target])))
            for target in targets
            for rank, source in enumerate(np.argsort(-np.abs(parts[:, target]))[:each].tolist())
            if parts[source, target]
        ]
        # Every unit keeps its strongest line, so that no path stops half way.
        ranked.sort(key=lambda pair: (pair[0], -abs(pair[1].contribution)))
        kept = [link for _, link in ranked[:MOST_LINES]]
        links += kept
        targets, each = sorted({link.source for link in kept}), INTO_UNIT
    return links


class Reading:
    """The network in one state, and over the plane through that state."""

    def __init__(self, context: Context, network: Network, state: Any, action: int | None) -> None:
        self.network, self.state = network, state
        self.outputs: Array = network.activations([state], 0).outputs[0]
        self.best: Array = best_actions(self.outputs)
        if action is None or self.outputs[action] == MISSING:
            action = int(self.best.argmax())
        self.action, self._has_choices = action, context.run.world.has_choices
        # If the agent learns probabilities, the outputs are the preferences that those come from.
        chances = context.run.policy.chances([state])
        self.chances = None if chances is None else chances[0]
        self.now = network.activations([state], self.action)
        self.contributions = network.contributions(state, self.action)
        self.links = strongest_links(self.contributions)
        affordable = math.isqrt(int(MULTIPLICATIONS / network.cost))
        self.plane = plane_through(context, state, min(max(affordable, COARSEST), RESOLUTION))
        self.enlarged_resolution = min(max(2 * affordable, COARSEST), 2 * RESOLUTION)
        self.over_plane = network.activations(self.plane.states, self.action)

    def output_name(self, action: str) -> str:
        """What the output of the action with this name is."""
        if self.chances is not None:
            return f"h({action})"
        return f"Q({action})" if self._has_choices else "V"

    def part_of_output(self, layer: int, unit: int) -> float:
        """The sum of all the paths through a hidden unit."""
        return float(self.contributions[layer + 1][unit].sum())
