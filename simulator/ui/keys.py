"""What the keys do when no control has taken them."""

import pygame

from simulator.live.driver import Driver
from simulator.ui.context import Context

ARROWS = {pygame.K_UP: "up", pygame.K_RIGHT: "right", pygame.K_DOWN: "down", pygame.K_LEFT: "left"}
COMMANDS = {
    pygame.K_SPACE: Driver.toggle,
    pygame.K_n: Driver.step,
    pygame.K_c: Driver.seek_change,
    pygame.K_e: Driver.episode,
    pygame.K_r: Driver.reset,
}
REPEATING = {*ARROWS, pygame.K_n, pygame.K_c, pygame.K_TAB}


def handle_key(context: Context, event: pygame.Event) -> None:
    ui = context.ui
    if ui.menu:
        if event.key == pygame.K_ESCAPE:
            ui.close_menu()
        elif event.key in (pygame.K_UP, pygame.K_DOWN):
            ui.move_focus(1 if event.key == pygame.K_DOWN else -1)
    elif event.key == pygame.K_ESCAPE:
        if not ui.focus:
            context.command(Driver.dismiss)()
        ui.focus = ""
    elif context.snapshot.run is None or event.mod & (pygame.KMOD_CTRL | pygame.KMOD_META):
        return
    elif event.key in COMMANDS:
        ui.focus = ""  # so that the arrows act again
        context.session.send(COMMANDS[event.key])
    elif event.key in ARROWS:
        for number, action in enumerate(context.run.world.actions):
            if action.key == ARROWS[event.key]:
                context.command(Driver.step, number)()
