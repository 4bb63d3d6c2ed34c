"""Any small MDP. Its states have names, and each has its own actions."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import gymnasium
import numpy as np

from assets import FOLDER
from simulator.common.errors import QscopeError, unknown
from simulator.common.settings import Setting, Values
from simulator.common.words import brief, plural
from simulator.worlds.base import MAX_STEPS, Action, Actions, Narrator, Outcome, with_defaults
from simulator.worlds.mdp.mdpfile import SETTINGS, parse_mdp
from simulator.worlds.mdp.table import MdpTable
from simulator.worlds.model import Model
from simulator.worlds.task import amount, amounts
from simulator.worlds.world import FiniteNarrator, FiniteWorld, World

PRESET_FOLDER = FOLDER / "mdps"
ARROWS = "left", "right", "up", "down"
DIGITS = "123456789"
NO_CHOICE = "With one action there is only one policy. What counts here is the distance from V*."


class Branch(NamedTuple):
    next_state: int
    probability: float
    reward: float
    spread: float


class Mdp(FiniteWorld):
    kind = "mdp"
    topic = "Decision processes"
    menu_name = "Small MDP"
    about = "A few named states and actions, drawn as a graph. Type your own as a table."
    pays_on_leaving = False
    reward_terms = World.reward_terms  # its table gives rewards whole

    def __init__(self, table: MdpTable | None = None, **chosen: Any) -> None:
        self.table = table or parse_mdp((PRESET_FOLDER / "racing.csv").read_text("utf-8")).table
        self.names = self.table.states
        self.actions = _actions(self.table.actions)
        self.states, self.payouts = np.arange(len(self.names)), np.zeros(len(self.names))
        self.terminal = self.states >= len(self.table.acting)
        self.observation_space = gymnasium.spaces.Discrete(len(self.names))
        number = {name: state for state, name in enumerate(self.names)}
        self._branches = {
            (number[state], self.table.actions.index(action)): tuple(
                Branch(number[row.next], *row[3:])
                # The likeliest comes first, and counts as the intended move.
                for row in sorted(rows, key=lambda row: -row.probability)
            )
            for (state, action), rows in self.table.outcomes.items()
        }
        self.physics = self._model([number[name] for name in self.table.starts])
        super().__init__(**chosen)

    def _model(self, start_states: Sequence[int]) -> Model:
        shape = len(self.names), len(self.actions), max(map(len, self._branches.values()))
        probability, reward, spread = np.zeros(shape), np.zeros(shape), np.zeros(shape)
        probability[self.terminal, :, 0] = 1
        there = np.empty(shape, np.int32)
        there[:] = self.states[:, None, None]
        for pair, branches in self._branches.items():
            # Spare branches repeat the last, so a rounding error in sampling lands somewhere real.
            spare = [branches[-1]._replace(probability=0)] * (shape[2] - len(branches))
            there[pair], probability[pair], reward[pair], spread[pair] = np.array(
                [*branches, *spare]
            ).T
        starts = np.array(start_states, np.int32)
        model = Model(probability, there, reward, self.terminal[there], starts, starts)
        return model._replace(spread=spread) if spread.any() else model

    def declare(self) -> Sequence[Setting]:
        # Time for a random walk to find an ending, which takes the square of the distance.
        steps = len(self.names) ** 2 if self.terminal.any() else 0
        return with_defaults(SETTINGS, {MAX_STEPS.name: max(steps, MAX_STEPS.default)})

    def configure(self, values: Values) -> None:
        anywhere = np.flatnonzero(~self.terminal).astype(np.int32)
        openings = anywhere if values["random_starts"] else self.model.starts
        self.physics = self.model._replace(openings=openings)

    def branches(self, state: int, action: int) -> tuple[Branch, ...]:
        """What may follow. An `Outcome`'s detail says which of them did."""
        return self._branches.get((state, action), ())

    def actions_in(self, state: int) -> Sequence[int]:
        return [action for action in range(len(self.actions)) if (state, action) in self._branches]

    def action_number(self, state: int, action: Any) -> int:
        if isinstance(action, str):
            names = (name for name in self.table.actions if name.casefold() == action.casefold())
            action = next(names, action)
        number, own = self.actions.number(action), self.actions_in(state)
        if own and number not in own:
            raise QscopeError(
                f"'{self.label(state)}' has no action '{self.actions[number].name}'; "
                f"choose from {', '.join(self.actions[each].name for each in own)}"
            )
        return number

    def label(self, state: int) -> str:
        return self.names[state]

    def place_name(self, state: int) -> str:
        name = self.label(state)
        return name if any(map(str.isalpha, name)) else f"state {name}"

    def state_of(self, observation: Any) -> int:
        """A state by its number or, as text, by its name."""
        if not isinstance(observation, str):
            return super().state_of(observation)
        folded = [name.casefold() for name in self.names]
        if observation.casefold() not in folded:
            raise unknown("state", observation, self.names)
        return folded.index(observation.casefold())

    @property
    def has_choices(self) -> bool:
        return len(self._branches) > len(self.table.acting)

    @property
    def steps_cost(self) -> bool:
        return bool(np.median([row.reward for row in self.table.rows]) < 0)

    @property
    def task(self) -> str:
        aim = "Collect the most reward." if self.has_choices else "Learn each state's value."
        sure = [row.reward for row in self.table.rows if not row.spread]
        noisy = [row.reward for row in self.table.rows if row.spread]
        ways = [amounts(sure)] if sure else []
        ways += [f"a random amount around {amounts(noisy)}"] if noisy else []
        pays = f"A step pays {', or '.join(ways)}."
        return f"{aim} {pays}{'' if self.terminal.any() else ' No state is terminal.'}"

    @property
    def nothing_to_win(self) -> str:
        return "" if self.has_choices else NO_CHOICE

    @property
    def remarks(self) -> tuple[str, ...]:
        apart = [name for name in self.table.acting if name not in self.table.reachable]
        others = f" or {plural(len(apart) - 1, 'other state')}" if len(apart) > 1 else ""
        unreached = f"No way leads from the start to '{apart[0]}'{others}." if apart else ""
        return tuple(filter(None, (self.table.reading, unreached)))

    @property
    def narrator(self) -> Narrator:
        return MdpNarrator(self)


def _actions(names: Sequence[str]) -> Actions:
    """An action named after an arrow has that key, and the first few others have digits."""
    digits = iter(DIGITS)
    keys = (name.lower() if name.lower() in ARROWS else next(digits, "") for name in names)
    return Actions(
        Action(name, f"chose {name}", key) for name, key in zip(names, keys, strict=True)
    )


class MdpNarrator(FiniteNarrator):
    world: Mdp

    def result(self, state: int, action: int, outcome: Outcome) -> str:
        world = self.world
        if not (branches := world.branches(state, action)):
            return "Nothing follows here, so the episode ends."
        there = world.place_name(outcome.state)
        chance = sum(each.probability for each in branches if each.next_state == outcome.state)
        odds = "" if math.isclose(chance, 1) else f" (probability {brief(chance)})"
        went = f"It stayed in {there}" if outcome.state == state else f"That led to {there}"
        said = f"{went}{odds}{', a terminal state' if outcome.terminated else ''}."
        taken = branches[min(outcome.detail, len(branches) - 1)]
        if taken.spread:
            said += f" The reward was drawn around {amount(taken.reward)}."
        return said
