"""How the user likes the window, remembered between launches."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

import platformdirs

from simulator.common.errors import QscopeError
from simulator.common.files import written_whole
from simulator.ui.toolkit.theme import Theme, load_theme, mix

ZOOMS = (0.8, 0.9, 1.0, 1.15, 1.3)


def _file() -> Path:
    return platformdirs.user_config_path("Qscope", appauthor=False) / "preferences.json"


@dataclass
class Preferences:
    light: bool = False
    projector: bool = False
    zoom: float = 1.0
    full_screen: bool = False
    size: list[int] = field(default_factory=list)
    maximised: bool = False
    welcomed: bool = False

    @classmethod
    def load(cls) -> "Preferences":
        """Whatever is missing or makes no sense keeps its default."""
        loaded = cls()
        with suppress(OSError, ValueError, AttributeError, RecursionError):
            for name, value in json.loads(_file().read_text("utf-8")).items():
                if name in asdict(loaded) and type(value) is type(getattr(loaded, name)):
                    setattr(loaded, name, value)
        loaded.zoom = loaded.zoom if loaded.zoom in ZOOMS else 1.0
        sound_size = len(loaded.size) == 2 and all(type(side) is int for side in loaded.size)
        loaded.size = loaded.size if sound_size else []
        return loaded

    def save(self) -> None:
        """A home that cannot be written costs only the remembering; autosave reports it."""
        with suppress(OSError, QscopeError):
            _file().parent.mkdir(parents=True, exist_ok=True)
            with written_whole(_file()) as file:
                file.write(json.dumps(asdict(self), indent=2).encode())

    def zoom_by(self, notches: int) -> None:
        self.zoom = ZOOMS[min(max(ZOOMS.index(self.zoom) + notches, 0), len(ZOOMS) - 1)]

    @property
    def theme(self) -> Theme:
        theme = load_theme("light" if self.light else "dark")
        if not self.projector:
            return theme
        # A projector washes out greys.
        greys = {
            name: mix(getattr(theme, name), theme.text, share)
            for name, share in (("dim", 0.6), ("faint", 0.3), ("line", 0.15))
        }
        return replace(theme, **greys)
