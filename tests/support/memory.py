"""How much memory this process holds."""

from pathlib import Path


def resident_megabytes():
    (line,) = (
        each for each in Path("/proc/self/status").read_text().split("\n") if "VmRSS" in each
    )
    return int(line.split()[1]) / 1000
