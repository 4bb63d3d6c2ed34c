"""A command whose reader has gone, as with `| head -1`, ends quietly."""

import os
import subprocess
import sys
from pathlib import Path


def test_a_closed_pipe_gives_no_traceback():
    reading, writing = os.pipe()
    os.close(reading)
    command = [sys.executable, Path(__file__).parents[2] / "main.py", "list"]
    done = subprocess.run(command, stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (1, b"")
