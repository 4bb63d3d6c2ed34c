"""The window on other people's screens and keyboards."""

import contextlib
import itertools
import subprocess
import sys
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import platformdirs
import pygame
import pytest
from pygame import Rect
from window import Window, imitate_screen

from simulator.cli import main
from simulator.common import files
from simulator.ui.app import desktop
from simulator.ui.context.preferences import Preferences
from simulator.ui.toolkit import key_names, screen
from simulator.ui.toolkit.canvas import Canvas
from simulator.ui.toolkit.theme import BODY, load_theme
from simulator.worlds import WORLDS

SIZE = 1280, 720
BLOCK = 40  # points; smaller than a robot or a cell, and larger than a shift in lettering


def pictures(world):
    """Of each view, as the screen shows it."""
    window = Window(world, size=SIZE)
    try:
        window.press("n", "n")
        if "Exact Q*" in window.painter.views():
            window.until(lambda: window.run.check)
        taken = {}
        for view in window.painter.views():
            window.painter.view = view
            window.text()
            window.until(lambda: at_rest(window))
            window.text()
            taken[view] = window.app.window.get_surface().copy()
        return taken
    finally:
        window.app.close()


def at_rest(window):
    return not (window.context.shown.moving or window.context.expecting or window.ui.waiting)


def blocks(picture):
    """Without the top bar and the curves, where tests of the policy arrive in their own time."""
    size = SIZE[0] // BLOCK, SIZE[1] // BLOCK
    means = pygame.surfarray.array3d(pygame.transform.smoothscale(picture, size))
    return means[: size[0] * 3 // 4 - 1, 2:].astype(int)


@pytest.mark.parametrize("world", [*WORLDS, "gym:FrozenLake-v1", "gym:CartPole-v1"])
def test_every_view_looks_the_same_with_an_alpha_channel_and_at_2x(monkeypatch, world):
    plain = pictures(world)
    imitate_screen(monkeypatch, density=2, alpha=True)
    doubled = pictures(world)
    assert len(plain) > 1 or list(plain) == ["Arms"]
    for view, picture in plain.items():
        assert doubled[view].size == (2560, 1440)
        assert abs(blocks(doubled[view]) - blocks(picture)).max() < 20, view
        assert pygame.surfarray.pixels_alpha(doubled[view]).min() == 255, view


@pytest.mark.parametrize("density", [1, 1.5, 2])
def test_the_mouse_places_the_cursor_and_selects(open_window, monkeypatch, tmp_path, density):
    monkeypatch.chdir(tmp_path)
    imitate_screen(monkeypatch, density)
    window = open_window("rover")
    window.press("s", mod=pygame.KMOD_LGUI)
    window.click("file name")
    box = window.ui.typing.rect

    def after(text):
        return box.left + 3 + window.ui.canvas.width(text, BODY), box.centery

    window.drag(after("rover-"), after("rover-q-learning"))
    window.post(pygame.TEXTINPUT, text="two")
    window.click(after("rover"))
    window.type("s")
    window.until(lambda: list(tmp_path.glob("*.qscope")))
    assert [each.name for each in tmp_path.glob("*.qscope")] == ["rovers-two.qscope"]


def test_every_panel_has_its_turn_when_frames_are_slow(monkeypatch):
    monkeypatch.setattr(screen, "time", SimpleNamespace(monotonic=itertools.count(1).__next__))
    ui, drawn = screen.Screen(Canvas(pygame.Surface((9, 9)), 1, load_theme("dark"))), []
    for frame in range(7):
        ui.begin()
        for name in "abc":
            ui.region(name, ui.canvas.rect, frame, partial(drawn.append, name), every=0.1)
    assert "".join(drawn) == "abc" * 3


@pytest.mark.parametrize(("changes", "order"), [(2, "hl h h l  "), (9, "hl h h h hl h")])
def test_a_panel_keeps_out_of_a_heavy_ones_frames_for_a_while(monkeypatch, changes, order):
    monkeypatch.setattr(screen, "time", SimpleNamespace(monotonic=itertools.count(1).__next__))
    ui, frames = screen.Screen(Canvas(pygame.Surface((9, 9)), 1, load_theme("dark"))), []
    for frame in range(6):
        key, drawn = min(frame, changes), []
        ui.begin()
        ui.region("h", ui.canvas.rect, key, partial(drawn.append, "h"), heavy=True)
        ui.region("l", ui.canvas.rect, key, partial(drawn.append, "l"), every=0.1)
        frames.append("".join(drawn))
    assert " ".join(frames) == order


def on_laptop(monkeypatch, pixels, density):
    """With Windows 11's taskbar."""
    usable = Rect(0, 0, pixels[0] / density, pixels[1] / density - 48)
    monkeypatch.setattr(desktop, "usable_area", lambda: usable)
    imitate_screen(monkeypatch, density)
    return usable


@pytest.mark.parametrize("remembered", [[], [3000, 2000], [-5, 0]])
@pytest.mark.parametrize(
    ("pixels", "density", "least_type"),
    [
        ((1366, 768), 1, 0.92),
        ((1366, 768), 1.5, 0.6),
        ((1920, 1080), 1, 0.8),
        ((1920, 1080), 1.5, 0.92),
        ((1920, 1080), 2, 0.67),
        ((2880, 1800), 2, 0.8),
    ],
)
def test_the_first_window_fits(open_window, monkeypatch, pixels, density, least_type, remembered):
    usable = on_laptop(monkeypatch, pixels, density)
    Preferences(size=remembered).save()
    window = open_window("rover", size=None)
    inside = Rect(window.app.window.position, window.app.window.size)
    assert usable.contains(inside.union(inside.move(0, -31)))  # with its title bar
    if remembered != [-5, 0]:
        assert window.ui.canvas.scale / density > least_type - 0.001
    window.click("Step")
    assert window.run.steps == 1


def test_sdl_gives_the_usable_area(open_window):
    open_window("rover")
    assert desktop.usable_area() == Rect((0, 0), pygame.display.get_desktop_sizes()[0])


def test_the_size_to_come_back_to_outlasts_maximising_and_another_scale(monkeypatch):
    on_laptop(monkeypatch, (1920, 1080), 1)
    with contextlib.closing((first := Window("rover", size=None)).app):
        first.app.window.size = 1100, 600
        first.settle()
        first.post(pygame.WINDOWMAXIMIZED)
        first.app.window.size = 1920, 1001
        first.settle()
    on_laptop(monkeypatch, (1920, 1080), 1.5)
    maximised = []
    monkeypatch.setattr(pygame.Window, "maximize", lambda window: maximised.append(window.size))
    with contextlib.closing((second := Window("rover", size=None)).app):
        assert maximised == [(1100, 600)]
        second.post(pygame.WINDOWRESTORED)
        second.settle()
    assert not Preferences.load().maximised


def test_a_mac_says_cmd_and_obeys_it(open_window, monkeypatch):
    monkeypatch.setattr(key_names, "ON_MAC", True)
    window = open_window("gridworld")
    window.click("Edit")
    said = [hit_area.tip for hit_area in window.ui.hit_areas]
    for button in ("File", "View", "?"):
        window.click(button)
        said.append(window.text())
        window.press("escape")
    said = " ".join(said)
    assert "Ctrl" not in said and "F11" not in said
    assert "(Cmd+Z)" in said and "Full screen (Cmd+F)" in said and "Cmd+O  ·  Cmd+S" in said

    window.click("gamma value")
    window.post(pygame.TEXTINPUT, text="nonsense")
    window.press("a", mod=pygame.KMOD_LGUI)
    window.type("0.5")
    assert window.run.settings["gamma"] == 0.5

    window.press("f", mod=pygame.KMOD_LGUI | pygame.KMOD_LCTRL)  # the system's own
    assert not window.app.preferences.full_screen
    window.press("f", mod=pygame.KMOD_LGUI)
    assert window.app.preferences.full_screen and not window.run.rival


@pytest.mark.parametrize(
    ("name", "problem"),
    [("a:b", "no :"), ("run 12:30", "no :"), ("why?", "no ?"), ("nul", "the name nul")],
)
def test_names_that_windows_forbids_stay_to_be_mended(
    open_window, monkeypatch, tmp_path, name, problem
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(files, "ON_WINDOWS", True)
    window = open_window("rover")
    window.press("s", mod=pygame.KMOD_CTRL)
    window.click("file name")
    window.type(name)
    assert problem in window.text()
    assert window.ui.dialog and not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["D:", r"D:\runs\α", r"\\server\share\a", r"..\console", "~"])
def test_windows_paths_are_allowed(monkeypatch, name):
    monkeypatch.setattr(files, "ON_WINDOWS", True)
    assert files.check_name(name) is None


def test_a_dialog_finds_documents_and_takes_a_quoted_path(open_window, monkeypatch, tmp_path):
    monkeypatch.setattr(platformdirs, "user_documents_path", lambda: tmp_path)
    monkeypatch.chdir(Path(tmp_path.anchor))
    for name in ("my map.txt", ".unseen.txt"):
        (tmp_path / name).write_text("S . 5\n")
    window = open_window("rover")
    window.press("o", mod=pygame.KMOD_CTRL)
    assert window.context.folder == tmp_path
    window.click("Up", "places", "menu Documents")
    assert "my map.txt" in window.text() and "unseen" not in window.text()
    window.click("file name")
    window.type(f'"{tmp_path / "my map.txt"}"')
    window.until(lambda: window.run.world.kind == "gridworld")


@pytest.mark.skipif(sys.platform != "win32", reason="drives and the hidden mark are Windows'")
def test_a_dialog_on_windows_lists_drives_but_not_hidden_files(open_window, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    for name in ("seen.txt", "marked.txt"):
        (tmp_path / name).touch()
    subprocess.run(["attrib", "+h", "marked.txt"], check=True)
    window = open_window("rover")
    window.press("o", mod=pygame.KMOD_CTRL)
    assert "seen.txt" in window.text() and "marked.txt" not in window.text()
    window.click("places", "menu Drive C:")
    assert window.context.folder == Path("C:/")


def test_a_name_that_windows_forbids_is_refused_before_training(monkeypatch, capsys):
    monkeypatch.setattr(files, "ON_WINDOWS", True)
    with pytest.raises(SystemExit):
        main(["train", "rover", "--steps", "1e15", "--save", "10:30.qscope"])
    assert "Windows allows no :" in capsys.readouterr().err
