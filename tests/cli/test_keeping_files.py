"""No file is replaced unasked, no draft is left behind, and a stopped `train` saves first."""

import os
import signal
import subprocess
import sys

import pygame
import pytest
from hypothesis import given
from hypothesis import strategies as st
from processes import ROOT

from simulator import Run
from simulator.cli import main
from simulator.common import files
from simulator.common.errors import QscopeError

MINE = b"a night's work"


def write_keeping(path, content):
    kept = files.keep_earlier(path)
    with files.written_whole(path) as file:
        file.write(content)
    return kept


def contents(folder):
    return {each.name: each.read_bytes() for each in folder.iterdir()}


@given(st.lists(st.sampled_from([b"", b"a", b"b", b"c"]), min_size=1, max_size=8))
def test_whatever_was_under_a_name_can_still_be_found(tmp_path_factory, versions):
    path = tmp_path_factory.mktemp("keep") / "map.csv"
    for before, content in zip([None, *versions], versions, strict=False):
        kept = write_keeping(path, content)
        assert (kept.read_bytes() if kept else None) == before
        assert path.read_bytes() == content
    found = contents(path.parent)
    assert set(found.values()) == set(versions) and len(found) <= len(set(versions)) + 1


def test_a_file_that_cannot_be_kept_is_not_replaced(tmp_path):
    path = tmp_path / f"{'m' * 250}.csv"  # no room for a longer name
    try:
        path.write_bytes(MINE)
    except OSError:
        pytest.skip("this system has no paths so long")
    with pytest.raises(QscopeError, match="left as it is"):
        write_keeping(path, b"new")
    assert contents(tmp_path) == {path.name: MINE}


def test_a_kill_while_the_disk_is_busy_leaves_no_draft(tmp_path):
    if not files._drafted_without_name(path := tmp_path / "run.qscope", MINE):
        pytest.skip("this disk has no files without a name")
    stuck = (
        "import os, pathlib, sys, time; from simulator.common import files\n"
        "os.fsync = lambda _: (print(flush=True), time.sleep(60))\n"
        "with files.written_whole(pathlib.Path(sys.argv[1])) as file: file.write(b'new')"
    )
    command = [sys.executable, "-c", stuck, path]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE) as writer:
        assert writer.stdout.readline()
        writer.kill()
    assert contents(tmp_path) == {path.name: MINE}


def test_elsewhere_the_next_write_clears_an_abandoned_draft(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "_drafted_without_name", lambda *_: False)
    abandoned, under_way, users = ".qscope-0123abcd.part", ".qscope-4567abcd.part", "film.part"
    for name in (abandoned, under_way, users):
        (tmp_path / name).write_bytes(MINE)
    for name in (abandoned, users):
        os.utime(tmp_path / name, (1e9, 1e9))
    write_keeping(tmp_path / "map.txt", b"new")
    assert contents(tmp_path) == {under_way: MINE, users: MINE, "map.txt": b"new"}


def test_a_run_that_diverges_never_takes_the_place_of_the_good_one(tmp_path, capsys):
    path = tmp_path / "run.qscope"
    main(["train", "linear:out-of-reach", "--steps", "10", "--save", str(path)])
    good = path.read_bytes()
    for number in (1, 2):
        with pytest.raises(SystemExit, match="2"):
            main(["train", str(path), "--steps", "5000", "--save", str(path)])
        stopped, said = tmp_path / f"run.stopped-{number}.qscope", capsys.readouterr().err
        assert "growing without bound" in said and str(stopped) in said
        assert path.read_bytes() == good and Run.load(stopped).steps > 10


def test_with_no_room_among_the_autosaves_a_run_is_kept_beside(tmp_path, own_home, capsys):
    (own_home / "autosaves").write_text("not a folder")
    (path := tmp_path / "run.qscope").write_bytes(MINE)
    main(["train", "rover", "--steps", "10", "--save", str(path), "--json"])
    kept = tmp_path / "run.earlier-1.qscope"
    assert kept.read_bytes() == MINE and str(kept) in capsys.readouterr().err
    assert Run.load(path).steps == 10


def training(path, prelude=""):
    """It prints a line once it is learning."""
    announcing = (
        f"import sys; from simulator import Run, cli; {prelude}\n"
        "train = Run.train\n"
        "def first(*given): train(*given); Run.train = train; print(flush=True)\n"
        "Run.train = first; cli.main(sys.argv[1:])"
    )
    command = [sys.executable, "-c", announcing, "train", "rover", "--steps", str(10**12)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([*command, "--save", path], cwd=ROOT, **pipes)


@pytest.mark.skipif(os.name == "nt", reason="Windows ends a process without a signal")
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
@pytest.mark.parametrize("terminal_is_gone", [False, True])
def test_a_signal_to_train_saves_first(name, terminal_is_gone, tmp_path):
    path, number = tmp_path / "run.qscope", getattr(signal, name)
    with training(path, "import signal; signal.signal(signal.SIGHUP, signal.SIG_DFL)") as trainer:
        assert trainer.stdout.readline()
        if terminal_is_gone:
            trainer.stdout.close()
            trainer.stderr.close()
        trainer.send_signal(number)
        trainer.wait(120)
        steps = Run.load(path).steps
        assert steps > 0
        if not terminal_is_gone:
            assert trainer.returncode == 128 + number
            assert f"interrupted at step {steps:,}; saved" in trainer.stderr.read().decode()


@pytest.mark.skipif(os.name == "nt", reason="Windows has no SIGHUP")
def test_under_nohup_training_outlives_its_terminal(tmp_path):
    ignoring = "import signal; signal.signal(signal.SIGHUP, signal.SIG_IGN)"
    with training(tmp_path / "run.qscope", ignoring) as trainer:
        assert trainer.stdout.readline()
        trainer.send_signal(signal.SIGHUP)
        trainer.send_signal(signal.SIGTERM)
        assert trainer.wait(120) == 128 + signal.SIGTERM


@pytest.fixture
def saving(open_window, tmp_path):
    """A window with the Save dialog open, in a folder that holds `mine.qscope`."""
    (tmp_path / "mine.qscope").write_bytes(MINE)
    window = open_window("rover")
    window.context.folder = tmp_path
    window.press("n")
    window.press("s", mod=pygame.KMOD_CTRL)
    return window


def write_name(window, name):
    window.click("file name")
    window.post(pygame.TEXTINPUT, text=name)
    window.settle()


def thrice(window, target):
    """At one place, whatever comes to lie there."""
    window.click(*[window.ui.find(target).rect.center] * 3)


@pytest.mark.parametrize(
    "gesture",
    [
        lambda window: (write_name(window, "mine"), window.click("confirm")),
        lambda window: (write_name(window, "mine.qscope"), thrice(window, "confirm")),
        lambda window: (write_name(window, "mine"), window.press("return", "return", "return")),
        lambda window: thrice(window, "file mine.qscope"),
    ],
)
def test_only_the_replace_button_replaces(gesture, saving, tmp_path):
    gesture(saving)
    assert "mine.qscope exists. Replace it?" in saving.text()
    assert contents(tmp_path) == {"mine.qscope": MINE}
    saving.click("Replace")
    saving.until(lambda: (tmp_path / "mine.qscope").read_bytes() != MINE)
    assert Run.load(tmp_path / "mine.qscope").steps == 1


def test_the_keyboard_reaches_replace(saving, tmp_path):
    saving.post(pygame.KEYDOWN, key=pygame.K_m, mod=0, unicode="m")
    saving.settle()
    saving.type("mine")
    saving.press("tab", "return")
    saving.until(lambda: (tmp_path / "mine.qscope").read_bytes() != MINE)
    assert Run.load(tmp_path / "mine.qscope").steps == 1


def test_a_new_name_withdraws_the_question_and_one_click_saves_it(saving, tmp_path):
    saving.click("file mine.qscope")
    write_name(saving, "other")
    saving.click("Replace")
    assert "Replace it?" not in saving.text() and contents(tmp_path) == {"mine.qscope": MINE}
    write_name(saving, "third")
    saving.click("confirm")
    saving.until((tmp_path / "third.qscope").exists)
    assert (tmp_path / "mine.qscope").read_bytes() == MINE


def test_closing_the_dialog_while_typing_saves_nothing(saving, tmp_path):
    write_name(saving, "other")
    saving.click("close dialog")
    assert not saving.ui.dialog and contents(tmp_path) == {"mine.qscope": MINE}
