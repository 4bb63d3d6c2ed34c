"""Writing a file so that nothing is lost: not to a crash, a full disk or a name already in use."""

import io
import itertools
import os
import re
import secrets
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path, PureWindowsPath
from typing import BinaryIO, TypeVar

from simulator.common.errors import QscopeError

Outcome = TypeVar("Outcome")

DRAFT = ".qscope-{}.part"
ON_WINDOWS = sys.platform == "win32"
FORBIDDEN = re.compile(r'[<>:"|?*\x00-\x1f]')
DEVICE = re.compile(r"(CON|PRN|AUX|NUL|(COM|LPT)[1-9¹²³]) *(\..*)?", re.IGNORECASE)
ABANDONED_SECONDS = 600  # no write takes this long, so an older draft's writer has died
LOCK_WAITS = 0.02, 0.08, 0.2, 0.4, 0.8  # seconds; a virus scanner holds a new file for a moment

_diverted: ContextVar[dict[Path, Path] | None] = ContextVar("diverted", default=None)


class _InUse(PermissionError):
    """Windows cannot replace a file that is open in another program, or marked read-only."""


@contextmanager
def diverting_if_in_use() -> Iterator[dict[Path, Path]]:
    """In this block, what cannot replace a file is written beside it, as `q.new-1.csv`.

    Gives the name used instead of each such file. The caller must tell the user: `diverted_note`.
    """
    diverted: dict[Path, Path] = {}
    token = _diverted.set(diverted)
    try:
        yield diverted
    finally:
        _diverted.reset(token)


def diverted_note(diverted: dict[Path, Path]) -> str:
    return " ".join(
        f"{path.name} is open in another program or read-only, "
        f"so the new one is saved beside it, as {instead.name}."
        for path, instead in diverted.items()
    )


@contextmanager
def written_whole(path: Path) -> Iterator[BinaryIO]:
    """The folder is not touched until the block ends, so slow work can be killed at any time."""
    content, diverted = io.BytesIO(), _diverted.get()
    try:
        yield content
        try:
            _put(Path(os.path.realpath((diverted or {}).get(path, path))), content.getvalue())
        except _InUse:
            if diverted is None:
                raise
            diverted[path] = unused_name(path, "new")
            _put(diverted[path], content.getvalue())
    except OSError as error:
        raise QscopeError(f"{path} could not be written: {error.strerror or error}") from error


def write_new(path: Path, content: bytes) -> None:
    """Never in place of another file."""
    try:
        with path.open("xb") as file:
            file.write(content)
    except FileExistsError:
        raise QscopeError(f"{path} exists, and was left as it is; choose another name") from None
    except OSError as error:
        raise QscopeError(f"{path} could not be written: {error.strerror}") from error


def keep_earlier(path: Path) -> Path | None:
    """Copy a file that is about to be replaced: `map.csv` to `map.earlier-1.csv`, then `-2`.

    None if there is no such file. If it cannot be kept, this raises, and it must not be replaced.
    """
    try:
        if not path.is_file():
            return None
        try:
            content = _retrying(path.read_bytes)
        except PermissionError:
            if (diverted := _diverted.get()) is None:
                raise
            diverted[path] = unused_name(path, "new")  # so it is not replaced, and needs no copy
            return None
        for copy in _numbered(path, "earlier"):
            if not os.path.lexists(copy):
                _put(copy, content)
                break
            if copy.is_file() and not copy.is_symlink() and copy.read_bytes() == content:
                break
    except OSError as error:
        raise QscopeError(
            f"{path} was left as it is, since no copy of it could be kept: {error.strerror}"
        ) from error
    return copy


def unused_name(path: Path, word: str) -> Path:
    """Beside `path`, such as `run.stopped-1.qscope`."""
    return next(each for each in _numbered(path, word) if not os.path.lexists(each))


def kept_note(kept: Path | None) -> str:
    """A sentence to follow "Saved …." or "Wrote ….", with its leading space."""
    return f" The file that it replaced is kept as {kept}." if kept else ""


def check_name(typed: str) -> None:
    """Windows would refuse these later, or write where nobody looks: `a:b` is on drive A."""
    if not ON_WINDOWS:
        return
    path = PureWindowsPath(typed)
    names = path.parts[1:] if path.root else path.parts
    if path.drive == typed:
        return
    for name in names:
        if found := FORBIDDEN.search(name):
            raise QscopeError(f"Windows allows no {found[0]} in a name; type another.")
        if DEVICE.fullmatch(name):
            raise QscopeError(f"Windows keeps the name {name.split('.')[0]}; type another.")


def check_writable(path: Path) -> None:
    """So that long work is not done for a file that can never be written."""
    check_name(str(path))
    folder = Path(os.path.realpath(path)).parent
    if os.path.isdir(path) or not can_write_in(folder):  # noqa: PTH112
        raise QscopeError(
            f"{path} cannot be written: name a file in a folder that you can write to"
        )


def can_write_in(folder: Path) -> bool:
    """Found by trying, since on Windows `os.access` says yes to every folder."""
    draft = _new_draft(folder)
    try:
        draft.open("xb").close()
    except OSError:
        return False
    _discard(draft)
    return True


def _numbered(path: Path, word: str) -> Iterator[Path]:
    for number in itertools.count(1):
        yield path.with_name(f"{path.stem}.{word}-{number}{path.suffix}")


def _put(target: Path, content: bytes) -> None:
    """The file appears under its name only once all of it is on the disk."""
    _clear_abandoned_drafts(target.parent)
    draft = _new_draft(target.parent)
    try:
        if not _drafted_without_name(draft, content):
            with draft.open("xb") as file:
                _fill(file, content)
        try:
            _retrying(lambda: draft.replace(target))
        except PermissionError as error:
            if not target.is_file():
                raise
            raise _InUse(error.errno, "it is open in another program or read-only") from error
    finally:
        _discard(draft)


def _new_draft(folder: Path) -> Path:
    return folder / DRAFT.format(secrets.token_hex(4))


def _discard(draft: Path) -> None:
    """Windows does not hide a name that starts with a dot, so a draft left behind would show."""
    with suppress(OSError):
        if draft.exists():
            _retrying(draft.unlink)


def _retrying(action: Callable[[], Outcome]) -> Outcome:
    for seconds in LOCK_WAITS:
        with suppress(PermissionError):
            return action()
        time.sleep(seconds)
    return action()


def _drafted_without_name(draft: Path, content: bytes) -> bool:
    """On most Linux disks a file can be filled before it has a name, so a kill leaves nothing."""
    if sys.platform == "linux":
        with suppress(OSError):
            number = os.open(draft.parent, os.O_TMPFILE | os.O_WRONLY, 0o666)
            with os.fdopen(number, "wb") as file:
                _fill(file, content)
                # Python follows the link in /proc only if it is given a `src_dir_fd`.
                os.link(f"/proc/self/fd/{number}", draft, src_dir_fd=number)
            return True
    return False


def _fill(file: BinaryIO, content: bytes) -> None:
    file.write(content)
    file.flush()
    os.fsync(file.fileno())


def _clear_abandoned_drafts(folder: Path) -> None:
    with suppress(OSError):
        for draft in folder.glob(DRAFT.format("[0-9a-f]" * 8)):
            if time.time() - draft.stat().st_mtime > ABANDONED_SECONDS:
                draft.unlink()
