"""The `.qscope` file: a zip of `run.json` and one `.npy` for each array. Nothing is pickled."""

import json
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np
from numpy.lib import format as npy

from agents.rule import Array
from simulator.errors import QscopeError
from simulator.files import written_whole
from simulator.saved import Saved, from_json, to_json
from simulator.settings import Values
from simulator.trust import Untrusted, code_named

__all__ = ["SUFFIX", "Saved", "is_saved_run", "opened", "write"]

SUFFIX = ".qscope"
FORMAT = 1
DESCRIPTION = "run.json"
LARGEST_FILE = 512 * 2**20
LARGEST_DESCRIPTION = 32 * 2**20  # room for about a million things done by hand
# What reading anything but a sound file can raise.
DAMAGE = (
    zipfile.BadZipFile, zlib.error, EOFError, LookupError, TypeError, ValueError, AttributeError,
    ArithmeticError, RuntimeError, OSError,
)  # fmt: skip


def is_saved_run(name: str | Path) -> bool:
    return str(name).lower().endswith(SUFFIX)


def write(path: Path, saved: Saved, arrays: Mapping[str, Array]) -> None:
    saved.setup.world.insist("save")
    description = {"qscope_format": FORMAT, **to_json(saved)}
    text = json.dumps(description, default=lambda number: number.tolist())
    if len(text) > LARGEST_DESCRIPTION:
        raise QscopeError(
            f"{path} was not written: the run's log is over {LARGEST_DESCRIPTION >> 20} MB"
        )
    with (
        written_whole(path) as file,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        archive.writestr(DESCRIPTION, text)
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w") as entry:
                npy.write_array(entry, np.ascontiguousarray(array), (1, 0), allow_pickle=False)


@contextmanager
def opened(path: Path, trust: bool = False) -> Iterator[tuple[Saved, Callable[[str, Array], None]]]:
    """The description, and a way to fill arrays. Any fault while it is open is the file's."""
    try:
        size = path.stat().st_size
        file = path.open("rb")
    except OSError as error:
        raise QscopeError(f"{path} cannot be read: {error.strerror}") from error
    with file:
        try:
            if size > LARGEST_FILE:
                raise QscopeError(f"it is over {LARGEST_FILE >> 20} MB, more than any run needs")
            if file.read(2) != b"PK":
                raise QscopeError("it is empty" if not size else "it is not a saved Qscope run")
            with zipfile.ZipFile(file) as archive:
                description = _description(archive)
                if not trust and (code := code_named(description)):
                    raise Untrusted(path, code)
                yield from_json(description), partial(_fill, archive)
        except Untrusted:
            raise
        except QscopeError as error:
            raise type(error)(f"{path} cannot be opened: {error}") from error
        except DAMAGE as error:
            raise QscopeError(f"{path} cannot be opened: it is cut short or damaged") from error


def _description(archive: zipfile.ZipFile) -> Values:
    if DESCRIPTION not in archive.namelist():
        raise QscopeError("it is not a saved Qscope run")
    if archive.getinfo(DESCRIPTION).file_size > LARGEST_DESCRIPTION:
        raise QscopeError(f"its description is over {LARGEST_DESCRIPTION >> 20} MB")
    with archive.open(DESCRIPTION) as entry:
        description: Values = json.loads(entry.read(LARGEST_DESCRIPTION))
    if "qscope_format" not in description:
        raise QscopeError("it is not a saved Qscope run")
    if description["qscope_format"] > FORMAT:
        version = description["qscope_format"]
        raise QscopeError(
            f"a newer Qscope saved it (format {version}; this reads {FORMAT}); upgrade"
        )
    return description


def _fill(archive: zipfile.ZipFile, name: str, array: Array) -> None:
    """The settings say how large each array is, so a file cannot ask for more memory than that."""
    with archive.open(f"{name}.npy") as entry:
        npy.read_magic(entry)
        if npy.read_array_header_1_0(entry) != (array.shape, False, array.dtype):
            raise ValueError(f"{name} has the wrong shape")
        array[...] = np.frombuffer(entry.read(array.nbytes + 1), array.dtype).reshape(array.shape)
