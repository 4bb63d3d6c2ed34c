"""Play, step and speed, along the bottom."""

import math
from dataclasses import replace

from pygame import FRect

from simulator.common.settings import Setting
from simulator.common.words import compact, plural
from simulator.session.commands import opening, playing, travel
from simulator.session.pace import natural_rate
from simulator.ui.context import Context
from simulator.ui.panels.layout import is_tight
from simulator.ui.toolkit.theme import NUMBER, SMALL

SPEED = Setting(
    "speed", "Speed", 1.0,
    "Steps a second, from one to as fast as possible. It learns the same at every speed.",
    low=1, scale="log",
)  # fmt: skip
NUDGE = 0.045  # of the slider, for an arrow key
FLAT_OUT = 0.96  # the last part of the slider


def draw_transport(context: Context, rect: FRect) -> None:
    ui, label = context.ui, "Pause" if context.snapshot.playing else "Play"
    context.canvas.fill(rect, context.theme.panel)
    button = FRect(12, rect.centery - 19, 120, 38)
    toggle = context.command(playing.toggle)
    ui.button(label, button, toggle, "", "Space", True, "play")
    for label, key, command, tip in (
        ("Back", "B", context.command(travel.back), "Undo a step, and what was learned from it."),
        ("Step", "N", context.command(playing.step), "Take one step, chosen by the agent."),
        ("Next change", "C", context.command(playing.next_change), "Step until a value changes."),
        (context.run.agent.episode_name.capitalize(), "E", context.command(playing.episode),
         "Play to the end of this one. Press again to jump there."),
        ("Reset", "R", context.command(opening.reset), "Forget everything and start again."),
    ):  # fmt: skip
        if key == "E" and _steps_are_episodes(context):
            continue
        key, tip = ("", f"{tip} ({key})") if is_tight(context.canvas.rect) else (key, tip)
        button = FRect(button.right + 8, button.top, ui.button_width(label, key), button.height)
        ui.button(label, button, command, tip, key)
    speed = FRect(button.right + 24, rect.centery - 22, 200, 46)
    _draw_speed(context, speed)
    width = min(rect.right - speed.right - 280, 320)
    if not _steps_are_episodes(context):
        _draw_scrubber(context, FRect(speed.right + 32, speed.top, width, 46))
    _draw_status(context, rect)


def _steps_are_episodes(context: Context) -> bool:
    return context.run.world.one_step and context.run.agent.acts


def _step_name(context: Context) -> str:
    return context.run.world.noun("step") if context.run.agent.acts else "step"


def _draw_speed(context: Context, rect: FRect) -> None:
    canvas, snapshot, world = context.canvas, context.snapshot, context.run.world
    setting = replace(SPEED, high=1e7 if context.run.setup.compilable else 1e4)
    real_time = natural_rate(world)
    speed = real_time if snapshot.story else snapshot.speed  # or the handle would dart about
    timed = world.real_time
    unit = _step_name(context)
    text = f"{compact(float(f'{speed:.2g}'))} {unit}{'s' * (not 0.95 <= speed < 1.05)}/s"
    if snapshot.story:
        text = "varies"
    elif math.isinf(speed):
        text = "flat out"
    elif timed and speed == real_time:
        text = "real time"
    y = rect.top + 11
    canvas.text("Speed", (rect.left, y), SMALL, context.theme.dim)
    canvas.text(text, (rect.right, y), NUMBER.sized(13), context.theme.accent, "right")
    flip = context.command(playing.set_speed, speed if snapshot.rising else None)
    tip = "On: slow while there is something new to see, then faster. The slider turns it off."
    context.ui.chip("auto speed", "auto", (rect.left + 88, y), snapshot.rising, flip, tip)

    def slide(position: float) -> None:
        wanted = math.inf if position > FLAT_OUT else setting.at(position / FLAT_OUT)
        if timed and 0.8 < wanted / real_time < 1.25:
            wanted = real_time
        context.command(playing.set_speed, wanted)()

    position = 1 if math.isinf(speed) else FLAT_OUT * setting.position(max(speed, 1))
    track = FRect(rect.left, rect.bottom - 18, rect.width, 14)
    ui, tip = context.ui, SPEED.help
    ui.slider("speed", track, position, slide, lambda way: slide(position + way * NUDGE), tip)


def _draw_scrubber(context: Context, rect: FRect) -> None:
    canvas, theme, run = context.canvas, context.theme, context.run
    (first, last), y = run.episode_span, rect.top + 11
    title, room = f"This {run.agent.episode_name}", rect.width - 8
    is_fast = context.snapshot.outrun or context.snapshot.story
    if is_fast and run.world.finite and not (run.settled or context.snapshot.story):
        flip = context.command(playing.show_greedy_demo, not run.greedy_demo)
        tip = "On: watch the agent make only its best moves, slowly, while training goes on."
        chip = context.ui.chip("demo", "greedy demo", (rect.right, y), run.greedy_demo, flip, tip)
        room -= chip.width
    elif run.steps and not is_fast:
        place = f"{run.steps - first + 1:,} of {last - first + 1:,}"
        room -= canvas.text(place, (rect.right, y), NUMBER.sized(13), theme.dim, "right")
    fitting = (each for each in (title, "Step") if canvas.width(each, SMALL) <= room)
    canvas.text(next(fitting, ""), (rect.left, y), SMALL, theme.dim)

    def go_to(step: float) -> None:
        context.when_ready(context.aimed(travel.go_to, min(max(round(step), first), last)))

    position = (run.steps - first) / (last - first) if last > first else 1
    context.ui.slider(
        "episode", FRect(rect.left, rect.bottom - 18, rect.width, 14), position,
        lambda share: go_to(first + share * (last - first)), lambda way: go_to(run.steps + way),
        "Drag to any step of this episode. What the agent knew goes back with it.",
    )  # fmt: skip


def _draw_status(context: Context, rect: FRect) -> None:
    snapshot, run = context.snapshot, context.run
    is_steady = snapshot.outrun and not snapshot.story
    unit = _step_name(context)
    pace = f"{compact(float(f'{snapshot.achieved:.2g}'))} {unit}s/s" if is_steady else "playing"
    # An agent that acts is in an episode; a planner has finished so many sweeps.
    count, noun = run.episodes + run.agent.acts, run.agent.episode_name + "s" * (not run.agent.acts)
    episode = f"{noun} {compact(count)}" if count >= 1e5 else f"{noun} {count:,}"
    if context.lesson:  # its questions count those that are finished
        episode = plural(run.episodes, run.agent.episode_name)
    doing = "converged" if run.settled else pace if snapshot.playing else "paused"
    doing = doing if _steps_are_episodes(context) else f"{episode} · {doing}"
    lines = f"{unit} {run.steps:,}", snapshot.busy or doing
    for line, offset in zip(lines, (-10, 10), strict=True):
        at = rect.right - 16, rect.centery + offset
        context.canvas.text(line, at, NUMBER.sized(12.5), context.theme.dim, "right")
