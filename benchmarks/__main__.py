"""Qscope's speed beside its peers, as Markdown. A figure is a median (least to most)."""

import argparse
import importlib
import os
import platform
import time
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from benchmarks.report import table, targets

# Each part is a function of that name in a module. Those that need little memory come first.
PARTS = {
    "startup": "window", "window": "window", "tabular": "tabular", "solve": "solve",
    "files": "files", "pendulum": "pendulum", "outside": "outside", "lander": "lander",
    "staying": "lander", "ppo": "ppo", "many": "many", "waits": "waits", "zoo": "lander",
    "seeds": "seeds",
    "tiles": "tiles", "marking": "marking",
}  # fmt: skip
SLOW = "zoo", "seeds"  # these take many minutes, and run only if named
PACKAGES = "numpy", "numba", "scipy", "torch", "gymnasium", "stable-baselines3", "pymdptoolbox"


def machine() -> str:
    about = Path("/proc/cpuinfo")
    lines = about.read_text().splitlines() if about.exists() else []
    names = [line.partition(": ")[2] for line in lines if line.startswith("model name")]
    words = [names[0] if names else platform.machine(), f"{os.cpu_count()} cores"]
    words += [platform.system(), f"Python {platform.python_version()}"]
    for package in PACKAGES:
        try:
            words.append(f"{package} {version(package)}")
        except PackageNotFoundError:
            words.append(f"no {package}")
    return ", ".join(words)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    add = parser.add_argument
    usual = f"by default all but {' and '.join(SLOW)}"
    add("parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)}; {usual}")
    add("--quick", action="store_true", help="one seed and short timings: a check, not a result")
    add("--world", default="", help="window, seeds: only the cases whose names contain this")
    add("--minutes", type=float, default=0, help="window: soak each case this long instead")
    options = parser.parse_args()
    if unknown := [part for part in options.parts if part not in PARTS]:
        parser.error(f"no part '{unknown[0]}'; choose from {', '.join(PARTS)}")
    if not 0 <= options.minutes < float("inf"):
        parser.error("--minutes takes a number, 0 or more")
    # Idle threads of the linear algebra libraries spin, and would count as CPU time.
    os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
    print(machine() + ("\n\nA quick run: too short to quote." if options.quick else ""))
    took = []
    for part in options.parts or [part for part in PARTS if part not in SLOW]:
        began = time.monotonic()
        getattr(importlib.import_module(f"benchmarks.{PARTS[part]}"), part)(options)
        took.append(f"{part} {time.monotonic() - began:.0f} s")
    if targets:
        table("Targets", ("what", "measured", "must", "aim"), targets)
    print(f"\nTook: {', '.join(took)}.")


if __name__ == "__main__":
    main()
