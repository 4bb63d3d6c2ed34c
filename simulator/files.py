"""Writing a file so that a crash or a full disk never damages the one before it."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from simulator.errors import QscopeError


@contextmanager
def written_whole(path: Path) -> Iterator[BinaryIO]:
    """The file appears under its name only once all of it is on the disk."""
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".qscope-{secrets.token_hex(4)}.part")
    try:
        with draft.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise QscopeError(f"{path} could not be written: {error.strerror or error}") from error
    finally:
        with suppress(OSError):
            draft.unlink()


def check_writable(path: Path) -> None:
    """So that long work is not done for a file that can never be written."""
    folder = Path(os.path.realpath(path)).parent
    if os.path.isdir(path) or not os.path.isdir(folder) or not os.access(folder, os.W_OK):  # noqa: PTH112
        raise QscopeError(
            f"{path} cannot be written: name a file in a folder that you can write to"
        )
