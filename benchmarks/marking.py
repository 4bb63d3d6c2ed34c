"""`qscope mark` on a class of 200, from launch to exit. Wall clock."""

import json
import tempfile
import time
from pathlib import Path

from assets import FOLDER
from benchmarks.report import Options, at_most, number, table
from benchmarks.window import python
from simulator.lessons.hand_in import SUFFIX, Answer, hand_in_for, to_bytes
from simulator.lessons.reading import read_lesson, with_its_files

EXAMPLE = FOLDER / "example_assignment.toml"


def marking(options: Options) -> None:
    lesson, students = with_its_files(read_lesson(EXAMPLE)), 20 if options.quick else 200
    answers = {place: Answer([*page.labels, 0.0][0]) for place, page in enumerate(lesson.pages)}
    took = {}
    with tempfile.TemporaryDirectory() as name:
        (folder := Path(name) / "class").mkdir()
        for student in map(str, range(students)):
            content = to_bytes(hand_in_for(lesson, student, answers))
            (folder / f"{student}{SUFFIX}").write_bytes(content)
        command = "main.py", "mark", str(EXAMPLE), str(folder), f"--out={name}/marks.csv", "--json"
        for cache in ("empty", "filled"):
            began = time.perf_counter()
            rows = json.loads(python(*command, NUMBA_CACHE_DIR=f"{name}/cache"))["rows"]
            took[cache] = time.perf_counter() - began
            assert [row["status"] for row in rows] == ["marked"] * students
    title = f"Marking {students} hand-ins: 140,000 steps each, and a page of many runs"
    table(title, ("compiled cache", "seconds"), [(key, number(s)) for key, s in took.items()])
    at_most(f"marking {students} hand-ins, compiling included", took["empty"], " s", 30, 15)
