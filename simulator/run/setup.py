"""From names and chosen settings to a configured world and a full set of values."""

import contextlib
import operator
from dataclasses import dataclass, replace
from typing import Any

from simulator.common import optional
from simulator.common.errors import QscopeError, unknown
from simulator.common.settings import Setting, Values, for_one_step, parse_all
from simulator.engine.compiler import WORTH_COMPILING
from simulator.engine.schedules import held
from simulator.learners import AGENTS, default_agent, find_agent
from simulator.learners.base import AgentKind
from simulator.learners.table.bins import (
    BINS,
    binned,
    bins_settings,
    can_be_cut,
    check_bins,
    on_tiles,
)
from simulator.learners.tiles.features import (
    FEATURES,
    TILES,
    TILINGS,
    feature_settings,
    implied_features,
    too_many_tiles,
)
from simulator.learners.tuning import Tuning
from simulator.run.conventions import Conventions
from simulator.worlds import WORLDS, make_world
from simulator.worlds.base import GAMMA, MAX_STEPS, with_defaults
from simulator.worlds.continuous import HOLD, Axis
from simulator.worlds.gridmap import GridMap
from simulator.worlds.gridworld.maprows import blaming
from simulator.worlds.gym import arguments_named
from simulator.worlds.gym.arguments import Argument, keywords
from simulator.worlds.gym.origin import KIND
from simulator.worlds.saved_axes import SavedAxes, axes_for, axes_to_json
from simulator.worlds.source import Source, WorldName, find_source
from simulator.worlds.world import World

LARGEST_SEED = 2**32 - 1


@dataclass(frozen=True, eq=False)
class Setup:
    """How a run starts."""

    source: Source  # stands in for a name anywhere, and builds the world without its file
    world: World
    agent: AgentKind
    seed: int
    declared: dict[str, Setting]  # with this world's and agent's defaults
    chosen: dict[str, Any]
    tuning: Tuning
    layout: GridMap | None  # as it was at the start
    axes: tuple[Axis, ...]  # of a continuous world, before any bins are set
    conventions: Conventions

    @property
    def world_name(self) -> str:
        return self.source.name

    @property
    def compilable(self) -> bool:
        compiles = self.agent.compiles and self.world.dynamics.compilable
        return compiles and not optional.missing("numba")

    @property
    def defaults(self) -> dict[str, Any]:
        return {name: setting.default for name, setting in self.declared.items()}

    @property
    def values(self) -> dict[str, Any]:
        return self.defaults | held(self.chosen, self.declared) | self.chosen

    def with_defaults(self, defaults: Values) -> "Setup":
        # The default of a constructor's argument is in its code, and cannot be kept from before.
        ours = (name for name in defaults if not isinstance(self.declared.get(name), Argument))
        declared = with_defaults(list(self.declared.values()), {n: defaults[n] for n in ours})
        setup = replace(self, declared={each.name: each for each in declared})
        setup.configure_world()
        return setup

    def configure_world(self) -> None:
        self.world.use_seed(self.seed)
        if self.world.finite:
            self.world.finite.one_exit = self.conventions.one_exit
        if self.world.continuous:
            self.world.continuous.use_axes(binned(self.axes, self.values))
        self.world.configure(self.values)

    def following(self, earlier: "Setup") -> "Setup":
        """With an earlier run's defaults, to start it again, unless the map was resized.

        Defaults depend on a run's first settings, so they would otherwise shift with later changes.
        """
        if on_tiles(self.values) != on_tiles(earlier.values):  # each has defaults of its own
            return self
        return self.with_defaults(earlier.defaults_for(self.layout))

    def defaults_for(self, layout: GridMap | None) -> dict[str, Any]:
        """Those that still hold on this map: none, if it is of another size."""
        resized = layout and self.layout and layout.shape != self.layout.shape
        return {} if resized else self.defaults

    def again(self) -> "Setup":
        """The same start, in a world of its own."""
        axes = axes_to_json(self.axes)
        setup = set_up(self.source, self.agent.name, self.seed, self.chosen, axes=axes)
        return replace(setup, conventions=self.conventions).with_defaults(self.defaults)


def check_seed(seed: Any) -> int:
    if not hasattr(seed, "__index__") or not 0 <= seed <= LARGEST_SEED:
        raise QscopeError(f"the seed must be a whole number from 0 to {LARGEST_SEED:,}, not {seed}")
    return operator.index(seed)


def arguments_in(source: Source) -> dict[str, Argument]:
    """Those of its constructor, if it is a Gymnasium environment that Qscope makes itself."""
    if source.kind != KIND or source.origin:
        return {}
    taken = {each.name for agent in AGENTS.values() for each in agent.settings}
    return arguments_named(source.name, source.text, source.options, taken)


def world_for(source: Source, given: Values) -> World:
    """Made with whichever of the settings are its constructor's arguments."""
    arguments = arguments_in(source)
    options = {**source.options, **keywords(arguments, given, source.title)}
    world = make_world(source._replace(options=options))
    world.arguments, world.settings = arguments, {**world.settings, **arguments}
    return world


def set_up(
    world_name: WorldName,
    agent_name: str | None,
    seed: int,
    given: Values,
    layout: GridMap | None = None,
    axes: SavedAxes = None,
) -> Setup:
    """A `layout` stands in for the named world's map, and `axes` for its ranges and scales."""
    source = find_source(world_name, WORLDS, layout)
    world = world_for(source, given)
    agent = find_agent(agent_name or default_agent(world))
    if agent.unavailable:
        raise QscopeError(f"{agent.name} cannot run on this computer: {agent.unavailable}")
    if mismatch := agent.mismatch(world):
        raise QscopeError(f"{agent.name} cannot run on {source.name}: {mismatch}")
    own_axes = axes_for(world, axes)
    bins = bins_settings(own_axes) if agent.tabular else []
    features = feature_settings(world, own_axes, bool(agent.on_tiles)) if bins else []
    for each in () if features else (FEATURES, TILES, TILINGS, *[BINS] * (not bins)):
        if each.name in given and each.name not in world.settings:
            raise QscopeError(_why_no_features(source, agent, own_axes))
    offered = *world.settings.values(), *agent.settings, *features, *bins
    settings = {each.name: each for each in (for_one_step(offered) if world.one_step else offered)}
    chosen = parse_all(settings, given)
    check_bins(own_axes, chosen)

    defaults = {name: setting.default for name, setting in settings.items()}
    with blaming(source.name):
        written = _written_defaults(source, settings)
    world.configure(defaults | chosen)  # an agent's defaults may follow from these
    defaults |= implied_features(chosen) if features else {}
    tiled = on_tiles(defaults | written | chosen)
    tuned = agent.on_tiles if tiled else agent.defaults
    if tuned is None:
        raise QscopeError(f"{agent.name} cannot use tiles; set features=bins, or try --agent sarsa")
    tuning = _with_what_is_missing(tuned(world), world, agent)
    defaults |= {**tuning.defaults, **written}
    defaults |= {**agent.implied(defaults | chosen), **written}
    defaults |= {**world.implied(defaults | chosen), **held(written, settings), **written}
    declared = {each.name: each for each in with_defaults(list(settings.values()), defaults)}
    setup = Setup(
        source, world, agent, check_seed(seed), declared, chosen, tuning, world.layout, own_axes,
        Conventions(),
    )  # fmt: skip
    setup.configure_world()
    if objection := (tiled and too_many_tiles(world, setup.values)) or agent.objection(world):
        raise QscopeError(f"{agent.name} cannot run on {source.name}: {objection}")
    return setup


def _why_no_features(source: Source, agent: AgentKind, axes: tuple[Axis, ...]) -> str:
    if any(map(can_be_cut, axes)):
        return f"{agent.name} has no bins or tiles; only a table has, as with --agent q-learning"
    return (
        f"bins and tiles need a state of real numbers, which {source.name} does not have; "
        "try mountain-car or pendulum"
    )


def same_task(setup: Setup, values: Values) -> dict[str, Any]:
    """What `setup` must also be given to face the task of another agent's run with these values.

    The world's settings are the task, except for how long an action is held. The time limit is
    counted in such steps, so it follows; so does γ, if a score judges the task without it.
    What was chosen for `setup` stands.
    """
    world, own = setup.world, setup.values
    free = set(setup.chosen)
    if HOLD.name in world.settings:
        free |= {HOLD.name, MAX_STEPS.name} | ({GAMMA.name} if world.scoring.name else set())
    task = (name for name in world.settings if name in values and name not in free)
    return {name: values[name] for name in task if values[name] != own[name]}


def _with_what_is_missing(tuning: Tuning, world: World, agent: AgentKind) -> Tuning:
    """Its caveat also says what this computer lacks, where the user would notice."""
    usual, notes = AGENTS[world.default_agent], []
    if usual.unavailable:
        notes.append(f"{agent.title} stands in for {usual.title} here: {usual.unavailable}.")
    is_long = agent.compiles and tuning.effort > WORTH_COMPILING
    if is_long and world.dynamics.compilable and (why := optional.missing("numba")):
        notes.append(f"On this computer {why}.")
    return tuning._replace(caveat=" ".join([*notes, tuning.caveat]).strip())


def _written_defaults(source: Source, settings: dict[str, Setting]) -> dict[str, Any]:
    """What a preset or a map file sets, less what only another agent understands."""
    others = [each for agent in AGENTS.values() for each in agent.settings]
    written = {}
    for name, value in source.defaults.items():
        if name not in settings and all(each.name != name for each in others):
            known = [*settings, *(each.name for each in others), "wind", "jump"]
            raise unknown("setting", name, dict.fromkeys(known))
        try:
            if name in settings:
                written[name] = settings[name].parse(value)
        except QscopeError:
            if not any(each.name == name and _accepts(each, value) for each in others):
                raise
    return written


def _accepts(setting: Setting, value: object) -> bool:
    with contextlib.suppress(QscopeError):
        setting.parse(value)
        return True
    return False
