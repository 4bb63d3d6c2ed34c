"""What the keys do when no control has taken them."""

import pygame

from simulator.session.commands import (
    editing,
    many_runs,
    messages,
    opening,
    piloting,
    playing,
    travel,
)
from simulator.session.session import Command
from simulator.ui.context import Context
from simulator.ui.dialogs.help import HelpDialog
from simulator.ui.panels.enlarge import toggle_enlarged
from simulator.ui.panels.file_actions import ask_to_open, ask_to_save
from simulator.ui.toolkit.screen import ARROW_KEYS, ZOOM_KEYS

COMMANDS: dict[int, Command] = {
    pygame.K_SPACE: playing.toggle,
    pygame.K_n: playing.step,
    pygame.K_b: travel.back,
    pygame.K_f: travel.fork,
    pygame.K_c: playing.next_change,
    pygame.K_e: playing.episode,
    pygame.K_r: opening.reset,
    pygame.K_m: piloting.toggle_controls,
}
REPEATING = {*ARROW_KEYS, pygame.K_n, pygame.K_b, pygame.K_c, pygame.K_TAB}


def handle_key(context: Context, event: pygame.Event) -> None:
    ui = context.ui
    if ui.menu:
        if event.key == pygame.K_ESCAPE:
            ui.close_menu()
        elif event.key in (pygame.K_UP, pygame.K_DOWN):
            ui.move_focus(1 if event.key == pygame.K_DOWN else -1)
    elif ui.dialog:
        if event.key == pygame.K_ESCAPE:
            ui.close_dialog()
    elif event.key == pygame.K_ESCAPE:
        if context.enlarged:
            toggle_enlarged(context)
        elif not ui.focus:
            context.command(messages.dismiss)()
        ui.focus = ""
    elif _is_full_screen_key(event):
        context.preferences.full_screen = not context.full_screen
        if context.full_screen and not context.preferences.full_screen:
            toggle_enlarged(context)
    elif event.unicode == "?" or event.key in (pygame.K_F1, pygame.K_SLASH):
        HelpDialog(context).show()
    elif context.snapshot.run is None:
        return
    elif event.mod & (pygame.KMOD_CTRL | pygame.KMOD_META):
        _handle_shortcut(context, event)
    elif event.key == pygame.K_z:
        toggle_enlarged(context)
    elif event.key == pygame.K_v:
        context.command(many_runs.show, not context.snapshot.many_runs)()
    elif event.key == pygame.K_h:
        context.quiz.on ^= True
    elif event.key == pygame.K_g and (guess := ui.find("update guess")) and guess.click:
        guess.click()
    elif event.key in COMMANDS:
        ui.focus, context.playback.watching_best = "", False  # so that the arrows act again
        if context.snapshot.many_runs:  # these keys drive the one run, which should be seen
            context.command(many_runs.show, False)()
        context.session.send(COMMANDS[event.key])
    elif (action := _action_of(context, event.key)) is not None:
        context.playback.watching_best = False
        context.aimed(playing.step, action)()


def _is_full_screen_key(event: pygame.Event) -> bool:
    """F11 or Cmd+F. A Mac answers Ctrl+Cmd+F itself, and doing so too would undo it."""
    command = event.mod & pygame.KMOD_META and not event.mod & pygame.KMOD_CTRL
    return bool(event.key == pygame.K_F11 or (event.key == pygame.K_f and command))


def _action_of(context: Context, key: int) -> int | None:
    if context.snapshot.many_runs or not context.run.setup.agent.acts:
        return None
    keys = [action.key for action in context.run.world.actions]
    return keys.index(name) if (name := pygame.key.name(key)) in keys else None


def handle_pilot_key(context: Context, event: pygame.Event) -> bool:
    """Whether it was a key held or let go by a person at the controls."""
    action = None
    if context.snapshot.pilot and event.type in (pygame.KEYDOWN, pygame.KEYUP):
        action = _action_of(context, event.key)
    if not context.snapshot.pilot or event.type == pygame.WINDOWFOCUSLOST:
        context.keys_held = []
    elif action is None:
        return False
    elif event.type == pygame.KEYUP:
        context.keys_held = [held for held in context.keys_held if held != action]
    elif action in context.keys_held:
        return True
    else:
        context.keys_held.append(action)
    if context.snapshot.pilot:
        context.aimed(piloting.hold, context.keys_held[-1] if context.keys_held else None)()
    return context.snapshot.pilot is not None


def _handle_shortcut(context: Context, event: pygame.Event) -> None:
    if event.key == pygame.K_o:
        ask_to_open(context)
    elif event.key in ZOOM_KEYS:
        context.preferences.zoom_by(ZOOM_KEYS[event.key])
    elif event.key == pygame.K_s:
        ask_to_save(context)
    elif event.key == pygame.K_y or (event.key == pygame.K_z and event.mod & pygame.KMOD_SHIFT):
        context.session.send(editing.redo)
    elif event.key == pygame.K_z:
        context.session.send(editing.undo)
