"""Starting a lesson's file."""

from pathlib import Path

from assets import FOLDER
from simulator.common.files import write_new


def write_template(path: Path) -> None:
    write_new(path, (FOLDER / "lesson_template.toml").read_bytes())
