"""Printing γ, − and file names in any script, wherever the output goes."""

import io
import logging
import sys

REMARKS = logging.getLogger("qscope.remarks")


def print_remarks() -> None:
    """On standard error, so that results stay clean."""
    REMARKS.addHandler(logging.lastResort or logging.StreamHandler())
    REMARKS.propagate = False


def print_in_utf8() -> None:
    """On Windows, output that is piped or redirected would use a code page that lacks them."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
