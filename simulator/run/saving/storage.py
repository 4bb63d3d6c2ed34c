"""The `.qscope` file: a zip of `run.json` and one `.npy` for each array. Nothing is pickled."""

import json
import os
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
from numpy.lib import format as npy

from simulator.common.errors import DAMAGE, QscopeError
from simulator.common.files import written_whole
from simulator.common.settings import Values
from simulator.common.words import plural
from simulator.learners.own_rule.file import is_rule
from simulator.run.checkpoints import Packed, pack
from simulator.run.saving.description import from_json, to_json
from simulator.run.saving.migrations import FORMAT, migrated
from simulator.run.saving.saved import SavedExperiment
from simulator.worlds.gym.env_file import names_env_file
from simulator.worlds.gym.origin import KIND, imported_by

SUFFIX = ".qscope"
DESCRIPTION = "run.json"
LONGEST_SUMMARY = 32
LARGEST_FILE = 512 * 2**20
LARGEST_CONTENT = 2048 * 2**20
LARGEST_DESCRIPTION = 32 * 2**20  # room for about a million things done by hand


class Untrusted(QscopeError):
    """A saved run names code, and the user has not agreed to run it. None of it has been run."""

    def __init__(self, file: object, code: Sequence[str]) -> None:
        super().__init__(file, code)
        self.code = " and ".join(code)
        self._file = file

    def __str__(self) -> str:
        return (
            f"{self._file} would run Python code: {self.code}. "
            "If you trust whoever made it, add --trust (in Python, trust=True)"
        )


def is_saved_run(name: str | Path) -> bool:
    return str(name).lower().endswith(SUFFIX)


def write(path: Path, saved: SavedExperiment) -> None:
    saved.run.setup.world.limits.insist("save")
    description, arrays = to_json(saved)
    text = json.dumps({"qscope_format": FORMAT, **description}, default=lambda each: each.tolist())
    if len(text) > LARGEST_DESCRIPTION:
        raise QscopeError(
            f"{path} was not written: the run's log is over {LARGEST_DESCRIPTION >> 20} MB"
        )
    with (
        written_whole(path) as file,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        steps = plural(
            max(run.checkpoints[-1].step for run in (saved.run, saved.rival) if run), "step"
        )
        archive.comment = f"race, {steps}".encode() if saved.rival else steps.encode()
        archive.writestr(DESCRIPTION, text)
        for name, packed in arrays.items():
            with archive.open(f"{name}.npy", "w") as entry:
                npy.write_array(entry, packed.unpacked(), (1, 0), allow_pickle=False)


def summary(path: Path) -> str:
    """A few words on what a saved run holds, found without opening it. Empty if there are none."""
    with suppress(OSError, zipfile.BadZipFile, *DAMAGE), zipfile.ZipFile(path) as archive:
        text = archive.comment[:LONGEST_SUMMARY].decode("ascii")
        return text if text.isprintable() else ""
    return ""


def read(path: Path, trust: bool = False) -> SavedExperiment:
    with _opened(path) as (archive, description):
        if not trust and (code := code_named(description)):
            raise Untrusted(path, code)
        return from_json(description, _arrays(archive))


def check_trust_in_window(path: Path, trust: bool) -> None:
    """The window also runs the rules that Many runs compares, which nothing else does."""
    if trust:
        return
    with _opened(path) as (_, description):
        compared = (description["many_runs"] or {}).get("rules", ())
        code = [*code_named(description), *(f"the rule {name!r}" for name in compared)]
        if code:
            raise Untrusted(path, list(dict.fromkeys(code)))


@contextmanager
def _opened(path: Path) -> Iterator[tuple[zipfile.ZipFile, Values]]:
    try:
        file = path.open("rb")
    except OSError as error:
        raise QscopeError(f"{path} cannot be read: {error.strerror}") from error
    with file, blaming_file(path):
        size = os.fstat(file.fileno()).st_size
        if size > LARGEST_FILE:
            raise QscopeError(f"it is over {LARGEST_FILE >> 20} MB, more than any run needs")
        if file.read(2) != b"PK":
            raise QscopeError("it is empty" if not size else "it is not a saved Qscope run")
        with zipfile.ZipFile(file) as archive:
            yield archive, _description(archive)


@contextmanager
def blaming_file(path: Path) -> Iterator[None]:
    """Any fault while a file is read and set up is the file's."""
    try:
        yield
    except Untrusted:
        raise
    except QscopeError as error:
        raise type(error)(f"{path} cannot be opened: {error}") from error
    except (*DAMAGE, zipfile.BadZipFile, zlib.error, EOFError, OSError) as error:
        raise QscopeError(f"{path} cannot be opened: it is cut short or damaged") from error


def code_named(description: Values) -> list[str]:
    """Each piece of code that opening a saved description would import or run, in words."""
    code = []
    for run in filter(None, (description, description.get("rival"))):
        if is_rule(run["agent"]):
            code.append(f"the rule {run['agent']!r}")
        world = run["world"]
        if world["kind"] == KIND and names_env_file(world["name"]):
            code.append(f"the environment {world['name']!r}")
        elif world["kind"] == KIND and (module := imported_by(world["name"])):
            code.append(f"the module {module!r}")
    return list(dict.fromkeys(code))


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
    return migrated(description)


def _arrays(archive: zipfile.ZipFile) -> dict[str, Packed]:
    entries = [each for each in archive.infolist() if each.filename.endswith(".npy")]
    if sum(each.file_size for each in entries) > LARGEST_CONTENT:
        raise QscopeError(f"it unpacks to over {LARGEST_CONTENT >> 20} MB, more than any run needs")
    arrays = {}
    for info in entries:
        with archive.open(info) as entry:
            npy.read_magic(entry)
            shape, by_columns, dtype = npy.read_array_header_1_0(entry)
            flat = np.frombuffer(entry.read(info.file_size), dtype)
        array = flat.reshape(shape, order="F" if by_columns else "C")
        arrays[info.filename.removesuffix(".npy")] = pack(array)
    return arrays
