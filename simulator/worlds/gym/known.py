"""What is known of particular Gymnasium environments: names and ranges."""

from collections.abc import Callable
from typing import NamedTuple

from simulator.worlds.base import Action, Array, Scoring
from simulator.worlds.continuous import Axis
from simulator.worlds.gym.axes import real, whole
from simulator.worlds.gym.origin import Origin


class Known(NamedTuple):
    about: str = ""
    actions: tuple[Action, ...] = ()
    gamma: float = 0.99
    limit: int = 0  # where Gymnasium sets none
    test_episodes: int = Scoring().episodes
    axes: tuple[Axis, ...] = ()
    slice_axes: tuple[int, int] = (0, 1)
    boards: Callable[[Array], Array] | None = None  # lays states out as [board, row, column]
    board_note: str = ""
    task: str = ""  # its goal, in a few words
    pays: str = ""  # as Gymnasium makes it by default; a table of transitions speaks for itself


def _moves(*directions: str) -> tuple[Action, ...]:
    return tuple(Action(each, f"went {each}", each) for each in directions)


def _taxi_boards(states: Array) -> Array:
    return states.reshape(5, 5, 20).transpose(2, 0, 1)


LEFT, RIGHT = Action("left", "pushed left", "left"), Action("right", "pushed right", "right")
IDLE = Action("none", "did not push", "down", idle=True)

KNOWN = {
    "FrozenLake-v1": Known(
        "Cross slippery ice to the goal without falling in.",
        _moves("left", "down", "right", "up"),
        task="Cross the ice to the goal without falling in.",
    ),
    "CliffWalking-v1": Known(
        "The shortest way runs along a cliff.",
        _moves("up", "right", "down", "left"),
        limit=200, task="Reach the goal without falling off the cliff.",
    ),
    "Taxi-v4": Known(
        "Fetch a passenger and drop them at their hotel.",
        (*_moves("down", "up", "right", "left"), Action("pick up", "tried to pick up", "1"),
         Action("drop off", "tried to drop off", "2")),
        boards=_taxi_boards, board_note="for this passenger and destination",
        task="Fetch the passenger and drop them at their hotel.",
    ),
    "Blackjack-v1": Known(
        "Hit or stick, to beat the dealer without passing 21.",
        (Action("stick", "stuck", "down"), Action("hit", "took a card", "up")),
        gamma=1.0, limit=100, test_episodes=2000, slice_axes=(1, 0),
        task="Beat the dealer without passing 21.", pays="A win pays +1, a loss −1, a draw 0.",
        axes=(whole("sum", "the player's sum", range(4, 22)),
              whole("dealer", "the dealer's card", range(1, 11)),
              whole("ace", "a usable ace", range(2))),
    ),
    "CartPole-v1": Known(
        "Keep a pole upright for 500 steps.",
        (LEFT, RIGHT),
        slice_axes=(2, 3), task="Keep the pole upright.", pays="Each step pays +1 until it ends.",
        axes=(real("x", "cart position", -2.4, 2.4, 3), real("vx", "cart speed", -2, 2, 5),
              real("θ", "angle", -0.21, 0.21, 8), real("ω", "angular speed", -2, 2, 10)),
    ),
    "MountainCar-v0": Known(
        "Rock a weak car back and forth until it can climb the hill.",
        (LEFT, IDLE, RIGHT),
        task="Rock the car up to the flag.", pays="Each step pays −1 until it gets there.",
        axes=(real("x", "position", -1.2, 0.6, 24), real("v", "speed", -0.07, 0.07, 24)),
    ),
    "Acrobot-v1": Known(
        "Swing a two-link arm above the line, with a motor only at its elbow.",
        (Action("−1", "applied a torque of −1", "left"),
         Action("0", "applied no torque", "down", idle=True),
         Action("+1", "applied a torque of +1", "right")),
        slice_axes=(4, 5),
        task="Swing the arm's tip above the line.", pays="Each step pays −1 until it gets there.",
        axes=(real("cos θ₁", "cosine of the shoulder", -1, 1, 3),
              real("sin θ₁", "sine of the shoulder", -1, 1, 4),
              real("cos θ₂", "cosine of the elbow", -1, 1, 3),
              real("sin θ₂", "sine of the elbow", -1, 1, 4),
              real("ω₁", "the shoulder's speed", -6, 6, 6),
              real("ω₂", "the elbow's speed", -12, 12, 6)),
    ),
    "Pendulum-v1": Known(
        "Swing a pendulum up and hold it, with five torques from −2 to +2.",
        gamma=0.95, slice_axes=(1, 2),
        task="Swing the pendulum up and hold it.",
        pays="A step pays −(θ² + 0.1 ω² + 0.001 torque²).",
        axes=(real("cos θ", "height of the tip", -1, 1, 12),
              real("sin θ", "sine of the angle", -1, 1, 12),
              real("ω", "angular speed", -8, 8, 21)),
    ),
}  # fmt: skip


def known_of(origin: Origin) -> Known:
    """Nothing is known under a wrapper, which may have changed what the numbers mean."""
    known = KNOWN.get(origin.id, Known()) if origin.plain else Known()
    return known if len(known.actions) in (0, len(origin.actions.names)) else Known()
