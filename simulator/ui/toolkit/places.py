"""What a file dialog must know of the system: its places, hidden files and forbidden names."""

import ctypes
import os
import stat
import string
import sys
from pathlib import Path

import platformdirs


def starting_folder() -> Path:
    """Where Qscope was started, unless a shortcut or an administrator's prompt chose that."""
    here = Path.cwd()
    systems = sys.prefix, os.environ.get("SYSTEMROOT", sys.prefix)
    # Some people make a project's own folder its environment, so only what lies within counts.
    if here != here.parent and not any(Path(each) in here.parents for each in systems):
        return here
    documents = platformdirs.user_documents_path()
    return documents if documents.is_dir() else Path.home()


def places() -> dict[str, Path]:
    """By name. Windows often keeps the first two in OneDrive, not in the home folder."""
    own = {
        "Desktop": platformdirs.user_desktop_path(),
        "Documents": platformdirs.user_documents_path(),
        "Downloads": platformdirs.user_downloads_path(),
    }
    return {name: path for name, path in own.items() if path.is_dir()} | _drives()


def _drives() -> dict[str, Path]:
    if sys.platform == "win32":
        # Asking each drive whether it exists would wait on any that is out of reach.
        present = ctypes.windll.kernel32.GetLogicalDrives()
        letters = (each for bit, each in enumerate(string.ascii_uppercase) if present >> bit & 1)
        return {f"Drive {letter}:": Path(f"{letter}:\\") for letter in letters}
    return {each.name: each for each in sorted(Path("/Volumes").glob("[!.]*"))}  # a Mac's


def is_hidden(entry: os.DirEntry[str]) -> bool:
    if sys.platform == "win32":
        marks = entry.stat(follow_symlinks=False).st_file_attributes
        if marks & stat.FILE_ATTRIBUTE_HIDDEN:
            return True
    return entry.name.startswith(".")
