import os

import pytest
from hypothesis import HealthCheck, settings
from processes import home_in

from simulator.common.folders import data_folder

os.environ["SDL_VIDEODRIVER"] = "dummy"
os.environ["SDL_NO_SIGNAL_HANDLERS"] = "1"  # or SDL would swallow a request to stop
os.environ["SDL_AUDIODRIVER"] = "dummy"
# To colour its messages on Windows, numba swaps sys.stdout from the compiler's thread, and may put
# back a stream that pytest has replaced meanwhile.
os.environ["NUMBA_DISABLE_ERROR_MESSAGE_HIGHLIGHTING"] = "1"

settings.register_profile(
    "quick",
    derandomize=True,
    max_examples=60,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.register_profile(
    "thorough", settings.get_profile("quick"), derandomize=False, max_examples=2000
)
settings.load_profile("quick")


def move_home(folder, patch):
    """By the environment, so that the processes which a test starts follow."""
    for name, value in home_in(folder).items():
        patch.setenv(name, value)
    assert data_folder().parent == folder, "this platformdirs is too old to move the data folder"
    data_folder().mkdir()
    return data_folder()


@pytest.fixture(scope="session", autouse=True)
def shared_home(tmp_path_factory):
    """For fixtures that outlast one test."""
    with pytest.MonkeyPatch.context() as patch:
        yield move_home(tmp_path_factory.mktemp("home"), patch)


@pytest.fixture(autouse=True)
def own_home(tmp_path_factory, monkeypatch):
    """Autosaves and preferences go nowhere near the real ones."""
    return move_home(tmp_path_factory.mktemp("home"), monkeypatch)


@pytest.fixture
def open_window(caplog):
    """Opens windows, closes them afterwards, and fails on any error in the learner's thread."""
    from window import Window

    windows = []

    def open_one(*arguments, **named):
        windows.append(Window(*arguments, **named))
        return windows[-1]

    yield open_one
    for window in windows:
        window.app.close()
    assert not [record for record in caplog.get_records("call") if record.levelname == "ERROR"]


@pytest.fixture
def qscope(capsys):
    """Runs a command line, and gives its exit code, output and errors."""
    from simulator.cli import main

    def call(line):
        code = 0
        try:
            main(line.split())
        except SystemExit as stop:
            code = stop.code
        return code, *capsys.readouterr()

    return call
