"""All that a world is built from, so that it can be built again without its file."""

from collections.abc import Collection
from functools import cache
from os import PathLike
from os.path import exists
from pathlib import Path
from typing import Any, NamedTuple, Self

import gymnasium

from assets import FOLDER
from simulator.common.errors import QscopeError, unknown
from simulator.common.settings import Values
from simulator.worlds.gridmap import GridMap
from simulator.worlds.gridworld.mapfile import (
    MAP_DEFAULTS,
    TOO_LARGE,
    map_text,
    parse_map,
    saved_layout,
    text_of,
)
from simulator.worlds.gridworld.maprows import blaming
from simulator.worlds.gridworld.world import Gridworld
from simulator.worlds.gym.env_file import names_env_file, read_env_file
from simulator.worlds.gym.origin import KIND, PREFIX, Env, Handed, Origin, id_in
from simulator.worlds.mdp.mdpfile import NO_HEADER, is_mdp, lacks_header, parse_mdp
from simulator.worlds.mdp.table import LIMITS, MdpTable
from simulator.worlds.mdp.world import PRESET_FOLDER, Mdp
from simulator.worlds.presets import ALIASES, PRESETS, kind_of
from simulator.worlds.world import World

OPTIONAL = "text", "mdp"  # saved only where there is one


class Source(NamedTuple):
    name: str  # a kind, a preset or a path
    kind: str
    title: str
    defaults: Values  # of the world's settings, and perhaps of agents'
    layout: GridMap | None = None
    edited: bool = False  # its map is no longer the one that its name gives
    options: Values = {}  # for `gymnasium.make`
    origin: Origin | None = None  # of an environment that was handed over; never saved
    text: str = ""  # of an environment's file
    mdp: MdpTable | None = None

    def to_json(self) -> dict[str, Any]:
        layout = self.layout and map_text(self.layout, {})
        plain = {"defaults": dict(self.defaults), "options": dict(self.options), "origin": None}
        saved = self._asdict() | plain | {"layout": layout, "mdp": self.mdp and self.mdp.to_json()}
        return {name: value for name, value in saved.items() if value or name not in OPTIONAL}

    @classmethod
    def from_json(cls, saved: Values) -> Self:
        layout = saved["layout"] and saved_layout(saved["layout"])
        mdp = MdpTable.from_json(saved["mdp"]) if saved["kind"] == Mdp.kind else None
        return cls(**{**saved, "layout": layout, "origin": None, "mdp": mdp})


WorldName = str | Path | Source | Env


def find_source(name: WorldName, kinds: Collection[str], layout: GridMap | None) -> Source:
    """A `layout` stands in for the named one, and then no file of the user's is read."""
    source = name if isinstance(name, Source) else _named(name, kinds, layout)
    if layout is None:
        return source
    if source.kind != Gridworld.kind:
        raise QscopeError(f"{source.name} has no map; only a gridworld does")
    return source._replace(layout=layout)


def _named(name: str | Path | Env, kinds: Collection[str], layout: GridMap | None) -> Source:
    if isinstance(name, gymnasium.Env):
        origin = Handed(name)
        title, options = origin.title, origin.options or {}
        return Source(PREFIX + title, KIND, title, {}, options=options, origin=origin)
    if not isinstance(name, str | PathLike):
        raise QscopeError(f"a world is a name, a map file or one gymnasium.Env, not {name!r}")
    if layout is None and names_env_file(name):
        return env_source(str(name), read_env_file(name).text)
    if isinstance(name, str):
        if name.lower().startswith(PREFIX):
            return Source(PREFIX + id_in(name), KIND, id_in(name), {})
        if name in gymnasium.registry and not exists(name):  # noqa: PTH110
            raise QscopeError(f"no world '{name}'; did you mean '{PREFIX}{name}'?")
        if source := built_in(name, kinds):
            return source
        # Unlike Path's, this `exists` does not raise on a name too long for a file.
        if layout is None and not exists(name) and not set(name) & set("./\\"):  # noqa: PTH110
            raise _unknown_world(name, kinds)
    if layout is None:
        return _read(Path(name).expanduser())._replace(name=str(name))
    return Source(str(name), Gridworld.kind, Path(name).name, dict(MAP_DEFAULTS), layout)


def _read(path: Path) -> Source:
    with blaming(str(path)):
        return file_source(str(path), text_of(path, f"{TOO_LARGE}, and for an MDP {LIMITS}"))


def file_source(name: str, text: str) -> Source:
    """From the text of a map or of an MDP."""
    title = Path(name).name
    if is_mdp(text):
        table, settings = parse_mdp(text)
        return Source(name, Mdp.kind, title, settings, mdp=table)
    try:
        layout, settings = parse_map(text)
    except QscopeError:
        if lacks_header(text):
            raise QscopeError(NO_HEADER) from None
        raise
    return Source(name, Gridworld.kind, title, {**MAP_DEFAULTS, **settings}, layout)


def preset_of(source: Source) -> str:
    """A preset whose map has been resized is another task."""
    if source.name not in PRESETS:
        return ""
    original = _shape_of(source.name)
    resized = original and source.layout and original != source.layout.shape
    return "" if resized else source.name


@cache  # every set-up asks, and reading a map is half the cost of one
def _shape_of(preset: str) -> tuple[int, ...] | None:
    layout = _of_preset(preset).layout
    return layout.shape if layout else None


def name_like(world: World) -> WorldName:
    """What builds a world of its kind again, with the same states if they came from a table."""
    if isinstance(world, Mdp):
        return Source(world.kind, world.kind, world.title, {}, mdp=world.table)
    return world.kind


def env_source(name: str, text: str) -> Source:
    return Source(name, KIND, Path(name).name, {}, text=text)


def _key(name: str) -> str:
    key = name.lower().replace("_", "-")
    return ALIASES.get(key, key)


def built_in(name: str, kinds: Collection[str]) -> Source | None:
    key = _key(name)
    if key in PRESETS:
        return _of_preset(key)
    if key in kinds:
        return Source(key, key, key.replace("-", " ").capitalize(), {})
    if kind_of(key) in kinds:
        raise _unknown_preset(name, kind_of(key))
    return None


def _unknown_world(name: str, kinds: Collection[str]) -> QscopeError:
    if meant := [each for each in (*PRESETS, *ALIASES) if each.endswith(f":{_key(name)}")]:
        return QscopeError(f"no world '{name}'; did you mean '{meant[0]}'?")
    return unknown("world", name, kinds)


def _unknown_preset(name: str, kind: str) -> QscopeError:
    # Without the kind, which they all share and which would make any of them look close.
    known = [each.partition(":")[2] for each in (*PRESETS, *ALIASES) if each.startswith(f"{kind}:")]
    if not known:
        return QscopeError(f"{kind} has no presets; write just '{kind}'")
    return unknown(f"{kind} preset", name.partition(":")[2], known)


def _of_preset(name: str) -> Source:
    preset = PRESETS[name]
    source = Source(name, kind_of(name), preset.title, preset.settings)
    if not preset.map_name:
        return source
    read = _read((PRESET_FOLDER if source.kind == Mdp.kind else FOLDER / "maps") / preset.map_name)
    defaults = {**read.defaults, **preset.settings}
    return read._replace(name=name, title=preset.title, defaults=defaults)
