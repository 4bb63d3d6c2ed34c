"""What a run can be exported as. Light to import, so that menus can be built from it."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from simulator.common.errors import QscopeError, unknown
from simulator.export.subject import Subject
from simulator.learners.base import AgentKind
from simulator.worlds.world import ContinuousWorld, World

Report = Callable[[float], None]  # told the share done, from 0 to 1
Writer = Callable[[Subject, Path, Report], list[str]]  # returns what the user should know

TABLE, FIGURE, FILM = (".csv",), (".png", ".svg"), (".gif",)


def _always(world: World, agent: AgentKind) -> bool:
    return True


def _acts(world: World, agent: AgentKind) -> bool:
    return not agent.plans


def _can_be_laid_out(world: World, agent: AgentKind) -> bool:
    is_line = [action.key for action in world.actions] == ["left", "right"]
    return isinstance(world, ContinuousWorld) or world.layout is not None or is_line


class Kind(NamedTuple):
    name: str
    title: str
    suffixes: tuple[str, ...]
    applies: Callable[[World, AgentKind], bool] = _always


# The first with a suffix is its default.
KINDS = (
    Kind("episodes", "Episodes", TABLE),
    Kind("q", "Q table", TABLE),
    Kind("steps", "Steps of the latest episode", TABLE, _acts),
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


def check_applies(kind: Kind, subject: Subject) -> None:
    """It is enough that it applies to one racer."""
    runs = list(subject.runs.values())
    offered = [
        each.name
        for each in KINDS
        if each.suffixes == kind.suffixes
        and any(each.applies(run.world, run.setup.agent) for run in runs)
    ]
    if kind.name not in offered:
        setup = runs[-1].setup
        raise QscopeError(
            f"there is no '{kind.name}' export of {setup.agent.name} on {setup.world_name}; "
            f"try --what {' or '.join(offered)}"
        )


def shared_among(parts: Iterable[str], report: Report) -> dict[str, Report]:
    """A report for each equal part of the work."""
    done = dict.fromkeys(parts, 0.0)

    def report_on(part: str, share: float) -> None:
        done[part] = share
        report(sum(done.values()) / len(done))

    return {part: partial(report_on, part) for part in done}
