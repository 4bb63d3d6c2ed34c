"""A file that another program holds loses no work, and a shut folder is found before the work."""

import json
import os
from pathlib import Path

import pytest

from simulator import Run
from simulator.cli import main
from simulator.common import files
from simulator.common.errors import QscopeError
from simulator.session.commands import saving
from simulator.ui.exporting.job import export

MINE = b"open in a spreadsheet"
SWEEP = "sweep rover --vary alpha=0.1,0.5 --seeds 1 --steps 200 --jobs 1 --out out"


def refuse(monkeypatch, method, refused):
    real = getattr(Path, method)

    def attempt(path, *given, **named):
        if refused(path, *given):
            raise PermissionError(13, "Access is denied")
        return real(path, *given, **named)

    monkeypatch.setattr(Path, method, attempt)


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(files, "LOCK_WAITS", (0, 0, 0))


@pytest.fixture
def hold(monkeypatch):
    """On Windows the lock is real. Elsewhere it is imitated."""
    opened = []

    def hold_one(name):
        (path := Path(name).resolve()).write_bytes(MINE)
        opened.append(path.open("rb"))
        if os.name != "nt":
            refuse(monkeypatch, "replace", lambda _, target: target == path)
        return path

    yield hold_one
    for file in opened:
        file.close()


def test_a_sweep_writes_beside_a_table_that_is_open(hold, capsys):
    main(SWEEP.split())
    ranking = Path("out/ranking.csv").read_bytes()
    held = hold("out/ranking.csv")
    capsys.readouterr()
    main(SWEEP.split())
    said = capsys.readouterr()
    assert held.read_bytes() == MINE and Path("out/ranking.new-1.csv").read_bytes() == ranking
    assert "ranking.csv is open in another program" in said.err
    assert "curves.csv, ranking.new-1.csv, curves.png" in said.out
    assert not list(Path("out").glob("*.part"))


@pytest.mark.parametrize("readable", [True, False])
def test_an_export_goes_beside_a_table_that_is_open(readable, hold, monkeypatch, capsys):
    Run("rover").save("a.qscope")
    main(["export", "a.qscope", "free.csv", "--what", "q"])
    held = hold("q.csv")
    refuse(monkeypatch, "read_bytes", lambda path: path == Path("q.csv") and not readable)
    capsys.readouterr()
    main(["export", "a.qscope", "q.csv", "--what", "q", "--json"])
    facts = json.loads(capsys.readouterr().out)
    assert facts["file"] == "q.new-1.csv" and "q.csv is open" in facts["notes"][0]
    assert Path("q.new-1.csv").read_bytes() == Path("free.csv").read_bytes()
    assert held.read_bytes() == MINE


def test_train_saves_beside_a_run_that_is_held(hold, capsys):
    held = hold("a.qscope")
    main(["train", "rover", "--steps", "10", "--save", "a.qscope"])
    assert "Saved a.new-1.qscope.\n" in capsys.readouterr().out
    assert held.read_bytes() == MINE and Run.load("a.new-1.qscope").steps == 10


def said_after(window, command, *given):
    said = []

    def listening(driver):
        driver.notices.report = lambda text, on_card=False: said.append(text)
        command(driver, *given)

    window.app.context.command(listening)()
    window.until(lambda: said)
    return said[0]


def test_the_window_saves_beside_a_run_that_is_held(hold, open_window):
    assert "a.qscope is open" in said_after(open_window("rover"), saving.save, hold("a.qscope"))
    assert Run.load("a.new-1.qscope").setup.world_name == "rover"


@pytest.mark.skipif(os.name != "nt", reason="only Windows locks a file against another process")
def test_the_window_exports_beside_a_table_that_is_open(hold, open_window):
    said = said_after(open_window("rover"), export, "q", hold("q.csv"))
    assert said.startswith("Exported q.new-1.csv. q.csv is open")


def test_where_nobody_would_be_told_no_other_name_is_used(hold):
    held = hold("a.qscope")
    with pytest.raises(QscopeError, match="open in another program"):
        Run("rover").save(held)
    assert list(held.parent.iterdir()) == [held]


def test_a_moments_lock_is_waited_out(monkeypatch, tmp_path):
    (path := tmp_path / "a.qscope").write_bytes(MINE)
    locked = iter([True, True, False])
    refuse(monkeypatch, "replace", lambda *_: next(locked))
    Run("rover", seed=7).save(path)
    assert Run.load(path).setup.seed == 7 and list(tmp_path.iterdir()) == [path]


def shut_every_folder(monkeypatch):
    """As on Windows, where `os.access` still says yes."""
    refuse(monkeypatch, "open", lambda _, mode="r", *rest: "x" in mode)


@pytest.mark.parametrize(
    "line", ["train rover --steps 1e12 --save b", "export a.qscope b.gif", f"{SWEEP} --seeds 2"]
)
def test_a_shut_folder_is_found_before_the_work(line, monkeypatch, capsys):
    Run("rover").save("a.qscope")
    if line.startswith("sweep"):
        main(SWEEP.split())
    shut_every_folder(monkeypatch)
    monkeypatch.setattr(Run, "train", None)
    monkeypatch.setattr("simulator.sweep.engine.on_cores", None)
    with pytest.raises(SystemExit, match="2"):
        main(line.split())
    assert "cannot be written" in capsys.readouterr().err
