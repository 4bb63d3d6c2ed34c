"""Starting a lesson's file, and adding to it."""

from pathlib import Path
from typing import Any

import tomlkit

from assets import FOLDER
from simulator.common.errors import QscopeError
from simulator.common.files import write_new
from simulator.lessons.reading import parse_lesson, read_lesson


def write_template(path: Path) -> None:
    write_new(path, (FOLDER / "lesson_template.toml").read_bytes())


def add_page(path: Path, keys: dict[str, Any], files: dict[str, str]) -> int:
    """At the end of the lesson, or of a new one, whose own text stays. Gives the page's number."""
    lines = (f"{name} = {_inline(value).as_string()}" for name, value in keys.items())
    added, ending = "\n".join(["", "[[page]]", *lines, ""]), "\n"
    try:
        if path.exists():
            before = read_lesson(path).text
            added = added if before.endswith("\n") else f"\n{added}"
            ending = "\r\n" if b"\r\n" in path.read_bytes() else ending
        else:
            before, added = "", tomlkit.dumps({"title": path.stem.replace("_", " ")}) + added
        lesson = parse_lesson(before + added)
        for name, text in files.items():
            write_new(path.with_name(name), text.encode())
        with path.open("a", encoding="utf-8", newline=ending) as file:
            file.write(added)
    except OSError as error:
        raise QscopeError(f"{path} could not be written: {error.strerror}") from error
    return len(lesson.pages)


def _inline(value: Any) -> Any:
    """Tables stay on their key's line, as in the lessons that people write."""
    if isinstance(value, dict):
        table = tomlkit.inline_table()
        table.update({name: _inline(each) for name, each in value.items()})
        return table
    if isinstance(value, list):
        array = tomlkit.array()
        array.extend(map(_inline, value))
        return array
    return tomlkit.item(value)
