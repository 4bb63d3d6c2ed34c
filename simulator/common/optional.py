"""The libraries that some computers have no build of. Run as a script, it names those missing."""

import gc
from importlib import import_module
from importlib.util import find_spec

# What is lost without each, and where it has no build.
LIBRARIES = {
    "torch": (
        "neural networks need PyTorch, which",
        "Intel Macs, macOS 13 or older, or Windows on Arm",
    ),
    "numba": ("tables learn in plain Python, far more slowly, because numba", "Intel Macs"),
    "Box2D": ("the lander needs Box2D, which", "Linux or Windows on Arm, or Python 3.14"),
}

_known: dict[str, str] = {}


def missing(library: str) -> str:
    """What to tell the user if it cannot be used, else nothing. This does not load it."""
    if library not in _known:
        loss, where = LIBRARIES[library]
        absent = f"{loss} is not installed (it has no build for {where})"
        _known[library] = "" if find_spec(library) else absent
    return _known[library]


def load(library: str) -> str:
    """Import it, and return `missing`. On Windows, one that is installed may lack a DLL."""
    if not missing(library):
        collecting = gc.isenabled()
        gc.disable()  # an import makes little garbage, and looking for it adds a fifth to torch's
        try:
            import_module(library)
        except (ImportError, OSError) as error:
            _known[library] = f"{LIBRARIES[library][0]} is installed but does not load ({error})"
        finally:
            if collecting:
                gc.enable()
    return missing(library)


if __name__ == "__main__":
    for why in filter(None, map(missing, LIBRARIES)):
        print(f"Note: {why}.")
