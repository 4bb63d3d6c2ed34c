"""What a run can be exported as. Light to import, so that menus can be built from it."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from simulator.common.errors import QscopeError, unknown
from simulator.learners.base import AgentKind
from simulator.learners.policy import Policy
from simulator.run.experiment import Experiment
from simulator.worlds.world import World

Report = Callable[[float], object]  # told the share done, from 0 to 1
Writer = Callable[[Experiment, Path, Report], list[str]]  # returns what the user should know

TABLE, FIGURE, FILM = (".csv",), (".png", ".svg"), (".gif",)
DRAWN_AS_GRAPHS = ("mdp",)  # the kinds of world whose heatmap is their graph


def _can_be_laid_out(world: World, agent: AgentKind) -> bool:
    is_line = [action.key for action in world.actions] == ["left", "right"]
    has_shape = world.continuous is not None or world.layout is not None
    return has_shape or is_line or world.kind in DRAWN_AS_GRAPHS


class Kind(NamedTuple):
    name: str
    title: str
    suffixes: tuple[str, ...]
    applies: Callable[[World, AgentKind], bool] = lambda world, agent: True
    needs_q: bool = False

    def is_offered(self, world: World, agent: AgentKind, policy: Policy) -> bool:
        return self.applies(world, agent) and not (self.needs_q and policy.estimate is None)

    def may_show_exact(self, world: World) -> bool:
        """A bandit's rows have each pull's regret, and films draw true means and best gains."""
        if self.name in ("q", "curves"):
            return world.finite is not None
        return world.one_step or (self.suffixes == FILM and bool(world.scoring.exact_test))


# The first with a suffix is its default.
KINDS = (
    Kind("episodes", "Episodes", TABLE),
    Kind("q", "Q table", TABLE, needs_q=True),
    Kind("policy", "Probabilities", TABLE, lambda world, agent: not agent.learns_q),
    Kind("steps", "Steps of the latest episode", TABLE, lambda world, agent: agent.acts),
    Kind("curves", "Learning curve", FIGURE),
    Kind("heatmap", "Heatmap", FIGURE, _can_be_laid_out),
    Kind("episode", "A greedy episode", FILM),
    Kind("learning", "The course of learning", FILM),
)


def kind_for(path: Path, name: str | None) -> Kind:
    """The named kind, or the usual one for the file's suffix."""
    named = [kind for kind in KINDS if name is None or kind.name == name.lower()]
    if not named:
        raise unknown("export", name, (kind.name for kind in KINDS))
    for kind in named:
        if path.suffix.lower() in kind.suffixes:
            return kind
    suffixes = dict.fromkeys(suffix for kind in named for suffix in kind.suffixes)
    reason = f" for --what {name}" if name else ""
    raise QscopeError(f"{path} must end in {' or '.join(suffixes)}{reason}")


def check_applies(kind: Kind, experiment: Experiment) -> None:
    """It is enough that it applies to one racer."""
    runs = list(experiment.runs.values())
    offered = [
        each.name
        for each in KINDS
        if each.suffixes == kind.suffixes
        and any(each.is_offered(run.world, run.agent, run.learner.policy(False)) for run in runs)
    ]
    if kind.name not in offered:
        setup = runs[-1].setup
        lacks_q = kind.applies(setup.world, setup.agent)
        why = ", which learns no Q values" if lacks_q else f" on {setup.world_name}"
        raise QscopeError(
            f"there is no '{kind.name}' export of {setup.agent.name}{why}; "
            f"try --what {' or '.join(offered)}"
        )


def shared_among(parts: Iterable[str], report: Report) -> dict[str, Report]:
    """A report for each equal part of the work."""
    done = dict.fromkeys(parts, 0.0)

    def report_on(part: str, share: float) -> None:
        done[part] = share
        report(sum(done.values()) / len(done))

    return {part: partial(report_on, part) for part in done}
