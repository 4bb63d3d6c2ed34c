"""`qscope [WORLD]`: open the window."""

import math
import os
from pathlib import Path

import click

from simulator.cli.options import agent_option, resumed, seed_option, set_option, trust_option
from simulator.common.errors import QscopeError
from simulator.common.settings import parse_number
from simulator.run.saving.storage import check_trust_in_window, is_saved_run
from simulator.run.setup import set_up


def _speed(text: str | None) -> float | None:
    if text is None:
        return None
    speed = math.inf if text.lower() == "max" else parse_number(text, whole=True)
    if speed is None or speed <= 0:
        raise QscopeError(f"--speed takes steps a second above 0, or max, not '{text}'")
    return speed


@click.command()
@click.argument("world", default="gridworld")
@agent_option
@set_option
@seed_option
@click.option("--speed", metavar="N|max", help="Steps a second. Default: slow, then rising.")
@click.option("--paused", is_flag=True, help="Start paused, as a saved run always does.")
@trust_option
def window(
    world: str,
    agent: str | None,
    settings: dict[str, str],
    seed: int | None,
    speed: str | None,
    paused: bool,
    trust: bool,
) -> None:
    """Open the window on WORLD, a saved RUN.qscope or a LESSON.toml. `window` may be left out."""
    lesson = None
    if world.lower().endswith(".toml"):
        from simulator.lessons.checking import check_lesson
        from simulator.lessons.reading import read_lesson, with_its_files

        if agent or settings or seed is not None:
            raise QscopeError("a lesson sets up its own run; leave out --agent, --set and --seed")
        lesson = Path(world)
        check_lesson(with_its_files(read_lesson(lesson)))
        world = "rover"  # for a moment, until the lesson's first page is set up
    if is_saved_run(world):
        check_trust_in_window(Path(world), trust)
    start = (
        resumed(world, agent, seed, settings, trust)
        if is_saved_run(world)
        else set_up(world, agent, seed or 0, settings)
    )
    steps_a_second = _speed(speed)
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
    from simulator.ui.launch import launch

    launch(start, steps_a_second, paused, lesson, trust)
