"""The files that a learning platform hands over: a folder or a zip, with more of both inside."""

import io
import os
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from simulator.common.errors import QscopeError
from simulator.lessons.hand_in import LARGEST_FILE

LITTER = {"__macosx", ".ds_store", "thumbs.db", "desktop.ini"}  # and names that begin with ._
LARGEST_INNER_ZIP = 20_000_000
MOST_IN_ZIP = 10_000
DEEPEST_ZIP = 2  # a student's own, inside the platform's


class Collected(NamedTuple):
    name: str  # within what was handed over
    content: bytes = b""  # of a huge file, just enough to tell that it is
    problem: str = ""


def collect(path: Path, is_own: Callable[[Path], bool]) -> Iterator[Collected]:
    """In order of name, leaving out the marker's own files. Nothing is unpacked onto the disk."""
    if os.path.isdir(path):  # noqa: PTH112
        yield from _in_folder(path, "", is_own)
    elif os.path.isfile(path):  # noqa: PTH113
        yield from _file(path.name, partial(_opened, path))
    else:
        raise QscopeError(f"there is no folder or zip {path}")


def _opened(path: Path) -> IO[bytes]:
    return path.open("rb")


def _is_litter(name: str) -> bool:
    return name.lower() in LITTER or name.startswith("._")


def _in_folder(folder: Path, within: str, is_own: Callable[[Path], bool]) -> Iterator[Collected]:
    try:
        for path in sorted(folder.iterdir()):
            name = within + path.name
            if _is_litter(path.name) or is_own(path):
                continue
            if path.is_symlink():
                yield Collected(name, problem="it is a link, and links are not followed")
            elif path.is_dir():
                yield from _in_folder(path, f"{name}/", is_own)
            elif path.is_file():
                yield from _file(name, partial(_opened, path))
    except OSError as error:
        yield Collected(within or folder.name, problem=f"it cannot be read: {error.strerror}")


def _file(name: str, opened: Callable[[], IO[bytes]], depth: int = 0) -> Iterator[Collected]:
    try:
        with opened() as file:
            if not name.lower().endswith(".zip"):
                yield Collected(name, file.read(LARGEST_FILE + 1))
            else:
                yield from _in_zip(name, _unpacked(file, depth) if depth else file, depth)
    except Exception as error:  # each way of packing a zip has errors of its own
        cause = error.strerror if isinstance(error, OSError) and error.strerror else error
        cause = "it has a password" if "password required" in str(error) else cause
        yield Collected(name, problem=f"it cannot be read: {cause}")


def _unpacked(file: IO[bytes], depth: int) -> IO[bytes]:
    if depth >= DEEPEST_ZIP:
        raise QscopeError("it is a zip inside two others; unpack it first")
    if len(content := file.read(LARGEST_INNER_ZIP + 1)) > LARGEST_INNER_ZIP:
        raise QscopeError("it is a large zip inside another; unpack it first")
    return io.BytesIO(content)


def _in_zip(name: str, file: IO[bytes], depth: int) -> Iterator[Collected]:
    with zipfile.ZipFile(file) as archive:
        members = [
            each
            for each in archive.infolist()
            if not (each.is_dir() or any(map(_is_litter, PurePosixPath(each.filename).parts)))
        ]
        if not 0 < len(members) <= MOST_IN_ZIP:
            raise QscopeError(f"it is a zip of {len(members):,} files")
        for member in sorted(members, key=lambda each: each.filename):
            yield from _file(f"{name}/{member.filename}", partial(archive.open, member), depth + 1)
