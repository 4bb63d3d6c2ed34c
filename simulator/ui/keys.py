"""What the keys do when no control has taken them."""

import pygame

from simulator.live import editing, opening
from simulator.live.driver import Driver
from simulator.live.session import Command
from simulator.ui.context import Context
from simulator.ui.panels.top_bar import ask_to_open

ARROWS = {pygame.K_UP: "up", pygame.K_RIGHT: "right", pygame.K_DOWN: "down", pygame.K_LEFT: "left"}
COMMANDS: dict[int, Command] = {
    pygame.K_SPACE: Driver.toggle,
    pygame.K_n: Driver.step,
    pygame.K_c: Driver.seek_change,
    pygame.K_e: Driver.episode,
    pygame.K_r: opening.reset,
}
REPEATING = {*ARROWS, pygame.K_n, pygame.K_c, pygame.K_TAB}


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
        if not ui.focus:
            context.command(Driver.dismiss)()
        ui.focus = ""
    elif context.snapshot.run is None:
        return
    elif event.mod & (pygame.KMOD_CTRL | pygame.KMOD_META):
        _handle_shortcut(context, event)
    elif event.key in COMMANDS:
        ui.focus = ""  # so that the arrows act again
        context.session.send(COMMANDS[event.key])
    elif event.key in ARROWS and not context.run.setup.agent.plans:
        for number, action in enumerate(context.run.world.actions):
            if action.key == ARROWS[event.key]:
                context.command(Driver.step, number)()


def _handle_shortcut(context: Context, event: pygame.Event) -> None:
    if event.key == pygame.K_o:
        ask_to_open(context)
    elif event.key == pygame.K_y or (event.key == pygame.K_z and event.mod & pygame.KMOD_SHIFT):
        context.session.send(editing.redo)
    elif event.key == pygame.K_z:
        context.session.send(editing.undo)
