"""Making a run follow a log that goes on beyond its own."""

from typing import Any

from simulator.explain.step import Step
from simulator.run.run import Run
from simulator.run.state import Event
from simulator.worlds.gridworld.mappatch import patched

# After these events the last step no longer leads to what is on the screen.
NEW_SCENE = ("place", "edit", "recover", "rewrite")


def _next_event(run: Run, log: list[Event]) -> Event | None:
    return log[len(run.log)] if len(run.log) < len(log) else None


def recorded_action(run: Run, log: list[Event]) -> Any:
    """The name of the action that the user chose for the next step, if they chose one."""
    event = _next_event(run, log)
    return event.arguments[0] if event and event.step == run.steps else None


def follow(run: Run, log: list[Event], steps: int) -> Step | None:
    """Take at most this many steps, up to the next event. Returns a step that the user chose."""
    if (action := recorded_action(run, log)) is not None:
        return run.step(action)
    event = _next_event(run, log)
    run.advance(min(steps, event.step - run.steps) if event else steps)
    return None


def redo_events(run: Run, log: list[Event]) -> bool:
    """Do again what was done between this step and the next. Returns whether the scene changed."""
    new_scene = False
    while (event := _next_event(run, log)) and event.step == run.steps and event.kind != "act":
        done = len(run.log)
        if event.kind == "edit" and run.world.layout:
            run.edit(patched(run.world.layout, event.arguments[0]), event.arguments[1])
        else:
            getattr(run, event.kind)(*event.arguments)
        run.log[done:] = [event]  # also where it now changes nothing
        new_scene |= event.kind in NEW_SCENE
    return new_scene
