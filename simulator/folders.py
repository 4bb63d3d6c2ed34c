"""The user's data folder, and the autosaves in it."""

import shutil
from datetime import datetime
from pathlib import Path

import platformdirs

from simulator import storage


def data_folder() -> Path:
    return platformdirs.user_data_path("Qscope", appauthor=False)


def autosave_folder() -> Path:
    return data_folder() / "autosaves"


def autosaves() -> list[Path]:
    """Oldest first."""
    try:
        return sorted(
            autosave_folder().glob(f"*{storage.SUFFIX}"), key=lambda path: path.stat().st_mtime
        )
    except OSError:  # another window is tidying them, or there is no home folder
        return []


def keep_a_copy(path: Path) -> Path | None:
    """Among the autosaves, of a run that is about to be written over."""
    copy = autosave_folder() / f"{time_stamp()} replaced-{path.name}"
    try:
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)
    except OSError:
        return None
    return copy


def time_stamp() -> str:
    return f"{datetime.now():%Y-%m-%d %H.%M.%S.%f}"[:-4]
