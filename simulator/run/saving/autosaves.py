"""The folder of autosaves: what its files are called, which one to resume, and which may go."""

import re
import secrets
import shutil
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from datetime import datetime
from enum import StrEnum
from pathlib import Path

from simulator.common.folders import data_folder
from simulator.run.saving.storage import SUFFIX

MOST_OF_EACH_MINOR = 30
MOST_BYTES = 2**30


class Minor(StrEnum):
    """Kinds of autosave that hold little work. Each kind has its own limit on their number."""

    WATCHED = "only watched"
    SHORT = "short"
    DROPPED = "a few dropped steps"


_NAME = re.compile(rf"\S+ \S+ (?P<what>\S+\+\S+)(?: \((?P<minor>{'|'.join(Minor)})\))?")


def autosave_folder() -> Path:
    return data_folder() / "autosaves"


def autosaves() -> list[Path]:
    """Oldest first."""
    try:
        return sorted(autosave_folder().glob(f"*{SUFFIX}"), key=lambda path: path.stat().st_mtime)
    except OSError:  # another window is tidying them, or there is no home folder
        return []


def keep_a_copy(path: Path) -> Path | None:
    """Copy a run that is about to be written over into the autosaves."""
    copy = autosave_folder() / f"{time_stamp()} replaced-{path.name}"
    try:
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)
    except OSError:
        return None
    return copy


def time_stamp() -> str:
    return f"{datetime.now():%Y-%m-%d %H.%M.%S.%f}"[:-4]


def new_stamp() -> str:
    """Unique, even among several windows."""
    return f"{time_stamp()}-{secrets.token_hex(2)}"


def autosave_path(stamp: str, world: str, agent: str, minor: Minor | None) -> Path:
    what = "+".join(re.sub(r"[^\w.-]+", "-", name[:40]) for name in (Path(world).name, agent))
    return autosave_folder() / f"{stamp} {what}{f' ({minor})' if minor else ''}{SUFFIX}"


def latest_run() -> tuple[Path, str] | None:
    """The one to offer at launch, and its world and agent in words."""
    for path in reversed(autosaves()):
        if (name := _NAME.fullmatch(path.stem)) and name["minor"] in (None, Minor.SHORT):
            return path, re.sub("-race$", ", a race", name["what"]).replace("+", " with ")
    return None


def tidy(in_use: Collection[Path]) -> None:
    """Delete old minor autosaves, and the oldest of all once the folder is very large."""
    counts, sizes = Counter[str | None](), Counter[bool]()
    for path in reversed(autosaves()):
        with suppress(OSError):  # another window may be tidying too
            name = _NAME.fullmatch(path.stem)
            # Copies of replaced files have room of their own, since a script can make many.
            minor, is_copy = name["minor"] if name else None, name is None
            counts[minor] += 1
            surplus = sizes[is_copy] > MOST_BYTES or (minor and counts[minor] > MOST_OF_EACH_MINOR)
            if surplus and path not in in_use:
                path.unlink()
            else:
                sizes[is_copy] += path.stat().st_size
