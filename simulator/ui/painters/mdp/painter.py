"""The graph on the stage, with the agent on it and the backup lit in the equation's colours."""

import math
from concurrent.futures import Future
from functools import partial
from typing import cast

import numpy as np
import pygame
from pygame import FRect, Surface

from simulator.analysis.graph.close_up import close_up
from simulator.analysis.graph.detail import Arrow, Detail, Node
from simulator.analysis.graph.layout import Layout, Size, is_long
from simulator.analysis.graph.sheet import Box
from simulator.common.words import brief
from simulator.explain.step import Step
from simulator.session.commands import playing
from simulator.ui.context import Context
from simulator.ui.painters.activity import flash_box
from simulator.ui.painters.finite import FinitePainter, looks_ahead
from simulator.ui.painters.mdp import drawing
from simulator.ui.painters.mdp.drawing import Values, draw_curve, rect_of, ring, tag_box
from simulator.ui.painters.readings import EXACT, Reading
from simulator.ui.painters.robot import ROBOT_SIZE, paint_robot
from simulator.ui.toolkit.canvas import Canvas, Point, centred, eased
from simulator.ui.toolkit.screen import HitArea
from simulator.worlds.mdp.world import Mdp

NOTCH = 24  # the stage must change size by this much for the graph to be laid out afresh
QUICK = 16  # a table of no more rows than this is laid out within a frame or two
MOST_BRANCHES_TOLD, MOST_ACTIONS_TOLD = 8, 12


class MdpPainter(FinitePainter):
    layout: Layout

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.detail = Detail([])  # the actions on show: all of them, or one state's in a close-up
        self._clicked_at: Point | None = None  # no tooltip hides the step that a click there took
        self._corner, self._zoom = (0.0, 0.0), 1.0  # from the layout's units to the window's

    @property
    def world(self) -> Mdp:
        return cast(Mdp, self.context.run.world)

    @property
    def hint(self) -> str:  # type: ignore[override]
        if self.detail.nodes and self.layout.crowded:
            return "Point at a state for its close-up. Click it to go there."
        if not self.world.has_choices:
            return (
                "Arrows show their chance and, in green, their reward. Click a state to go there."
            )
        return "Arrows show their chance and, in green, their reward. Click an action to take it."

    @property
    def is_wide(self) -> bool:
        return self.cached("wide", self.world.table, partial(is_long, self.world))

    @property
    def _path_start(self) -> None:
        """The bright stems show the policy already."""

    @property
    def _nodes(self) -> list[Node]:
        return self.layout.nodes + self.detail.nodes * self.layout.crowded

    def _on_screen(self, box: Box) -> FRect:
        (left, top), zoom = self._corner, self._zoom
        size = box.width * zoom, box.height * zoom
        return centred(size, (left + box.x * zoom, top + box.y * zoom))

    def _perch(self, box: Box) -> Point:
        """On the rim of a state, clear of its words and of an action just above it."""
        area = self._on_screen(box)
        above = centred((0.5 * box.height,) * 2, (box.x, box.y - box.height))
        whole = self.layout.whole
        if above.collidelist([rect_of(each) for each in whole.actions.values()]) >= 0:
            labels = [rect_of(each.label) for each in whole.arrows.values() if each.label]
            is_taken = above.move_to(center=rect_of(box).topright).collidelist(labels) >= 0
            return area.topleft if is_taken else area.topright
        return area.centerx, area.top - 0.08 * area.height

    def centre(self, state: int) -> Point:
        step = self.context.shown.move
        arrived = step and state == step.next_state
        node = self.layout.node_after(step.state, state) if step and arrived else state
        return self._perch(self.layout.nodes[node].box)

    def state_at(self, point: Point) -> int | None:
        boxes = ((state, self._on_screen(box).inflate(12, 24)) for state, box in self.layout.nodes)
        return next((state for state, area in boxes if area.collidepoint(point)), None)

    def pair_area(self, state: int, action: int) -> FRect:
        return self._on_screen(self._box(state, action)).scale_by(0.8)

    def _box(self, state: int, action: int | None) -> Box:
        """Of the action if that is on show, and otherwise of the state."""
        own = self.layout.nodes[state].box
        return own if action is None else self.detail.actions.get((state, action), own)

    def draw(self, rect: FRect) -> None:
        size = max(rect.width // NOTCH, 4) * NOTCH, max(rect.height // NOTCH, 4) * NOTCH
        made = self.cached("layout", (self.world.table, size), partial(self._lay_out, size))
        if not made.done():
            self.context.canvas.fill(rect, self.context.theme.panel)
            self.context.ui.message(rect, "Laying out the graph…")
            return
        self.layout = made.result()
        if self.context.ui.pointer != self._clicked_at:
            self._clicked_at = None
        super().draw(rect)

    def _lay_out(self, size: Size) -> "Future[Layout]":
        in_window = self.context.snapshot.run is not None
        if in_window and len(self.world.table.rows) > QUICK:
            return self.context.in_background(partial(Layout, self.world, size))
        done: Future[Layout] = Future()
        done.set_result(Layout(self.world, size))
        return done

    def draw_states(self, rect: FRect, reading: Reading) -> None:
        whole, layout = self.context.canvas, self.layout
        self._zoom = min(rect.width / layout.size[0], rect.height / layout.size[1], layout.zoom)
        size = layout.size[0] * self._zoom, layout.size[1] * self._zoom
        pixels = whole.pixels(centred(size, rect.center)).clip(whole.surface.get_rect())
        self._corner = pixels.left / whole.scale, pixels.top / whole.scale
        canvas = Canvas(whole.surface.subsurface(pixels), whole.scale * self._zoom, whole.theme)
        self.detail = layout.whole
        if area := layout.close_up_area:
            subject = self._subject_of_close_up()
            make = partial(close_up, self.world, area, *subject)
            self.detail = self.cached("close-up", (layout, subject), make)

        def draw_graph() -> None:
            assert self.scale is not None
            whole.fill(rect, whole.theme.panel)
            key = layout, pixels.size
            canvas.paste(self.cached("arrows", key, partial(self._arrows, canvas)), (0, 0))
            values = Values(canvas, layout, reading, self.scale)
            values.draw_states(layout.whole)
            if layout.crowded:
                values.draw_headings()
                drawing.draw_arrows(canvas, self.detail)
                values.draw_states(self.detail)
            values.draw_actions(self.detail)
            self._add_hit_areas()

        self.still("board", (layout, reading, self.scale, self.detail), rect, draw_graph)
        self._draw_changes(canvas, reading)
        self._draw_backup(canvas)
        if (focused := self.context.ui.find(self.context.ui.focus)) and focused.readout:
            whole.outline(focused.rect.inflate(8, 8), whole.theme.text, 2)
        if self.has_agent:
            self._draw_agent()

    def _arrows(self, like: Canvas) -> Surface:
        canvas = like.blank(like.rect.size)
        canvas.surface.fill(canvas.theme.panel)
        drawing.draw_links(canvas, self.layout)
        drawing.draw_arrows(canvas, self.layout.whole)
        return canvas.surface

    def _subject_of_close_up(self) -> tuple[int, int | None, int | None]:
        """The state pointed at, or else the step's, with the action and branch that it took."""
        ui, shown = self.context.ui, self.context.shown
        step, pointed_at = shown.step, None if ui.held else self.state_at(ui.pointer)
        if step and pointed_at in (None, step.state):
            return step.state, step.action_index, step.detail
        return shown.state if pointed_at is None else pointed_at, None, None

    def _add_hit_areas(self) -> None:
        ui = self.context.ui
        for node, (state, box) in enumerate(self._nodes):
            tell = partial(self._tell, state, None)
            area = HitArea(f"node {node}", self._on_screen(box), readout=tell)
            if not self.world.terminal[state]:
                area.click, area.key = partial(self._click, state, None), partial(self._key, state)
            ui.add(area)
        for (state, action), box in self.detail.actions.items():
            click, tell = partial(self._click, state, action), partial(self._tell, state, action)
            name = f"action {state} {action}"
            ui.add(HitArea(name, self._on_screen(box), click=click, readout=tell))

    def _key(self, state: int, code: int) -> bool:
        if code == pygame.K_p:
            self.context.aimed(playing.place, state)()
        return code == pygame.K_p

    def _click(self, state: int, action: int | None) -> None:
        """The agent goes to the state, and takes the action if one was clicked."""
        context, is_here = self.context, state == self.context.run.state
        self._clicked_at = context.ui.pointer
        if self.view == EXACT and self.asks_for_actions:
            self.pick(state, action)
        elif context.run.agent.acts:
            if not is_here:
                context.aimed(playing.place, state)()
            if action is not None or (is_here and not self.world.has_choices):
                context.aimed(playing.step, action)()

    def _tell(self, state: int, action: int | None, point: Point) -> str:
        if point == self._clicked_at:
            return ""
        actions = self.world.actions_in(state) if action is None else [action]
        lines = [self.describe(state, actions[:MOST_ACTIONS_TOLD])]
        if len(actions) > MOST_ACTIONS_TOLD:
            lines.append(f"and {len(actions) - MOST_ACTIONS_TOLD} more")
        return "\n".join(lines + (self._outcomes(state, actions[0]) if len(actions) == 1 else []))

    def _outcomes(self, state: int, action: int) -> list[str]:
        branches = self.world.branches(state, action)
        lines = [
            f"{brief(100 * each.probability)}% to {self.world.place_name(each.next_state)}, "
            f"reward {brief(each.reward, 4, signed=True)}"
            + (f" ± {brief(each.spread)} (standard deviation)" if each.spread else "")
            for each in branches[:MOST_BRANCHES_TOLD]
        ]
        return lines + [f"and {len(branches) - len(lines)} more"] * (len(branches) > len(lines))

    def _draw_changes(self, canvas: Canvas, reading: Reading) -> None:
        for state, column, brightness in self.flashes():
            box = self._box(state, column if reading.per_action else None)
            flash_box(canvas, rect_of(box), brightness / 2, box.radius)
        for state, action, strength in self.traces():
            at = rect_of(self._box(state, action), -2).bottomright
            canvas.circle(at, 6 * strength**0.5, canvas.theme.old)
        if worst := reading.worst:
            box = self._box(worst.state, worst.action)
            ring(canvas, box, canvas.theme.error)
            tag_box(canvas, box, "worst", canvas.theme.error)

    def _arrow_of(self, step: Step) -> Arrow | None:
        return self.detail.arrows.get((step.state, step.action_index or 0, step.detail))

    def _draw_backup(self, canvas: Canvas) -> None:
        theme, step = canvas.theme, self.context.shown.step
        if step is None or not (self.shows_step or self.context.world_only):
            return
        planned, taken = step.choice == "planned", self._arrow_of(step)
        arrows = [each for (state, *_), each in self.detail.arrows.items() if state == step.state]
        lit = arrows if planned else [taken] if taken else []
        for (state, action), stem in self.detail.stems.items():
            if state == step.state and (planned or action == step.action_index):
                drawing.stroke(canvas, stem, theme.old, 3.2)
        for arrow in lit:
            draw_curve(canvas, arrow.curve, theme.reward, 2 if planned else 2.8)
        for arrow in lit:
            drawing.draw_label(canvas, arrow)
        self._draw_rings(canvas, step)
        for state, action, value in self.credits():
            tag_box(canvas, self._box(state, action), f"G {brief(value)}", theme.old)
        if taken and not planned:
            drawing.draw_reward(canvas, self.detail, taken, step.reward)

    def _draw_rings(self, canvas: Canvas, step: Step) -> None:
        theme, highlights = canvas.theme, self.highlights()
        rings = {(self._box(state, action), colour): None for state, action, colour in highlights}
        if step.terminated and step.choice != "planned" and rings and looks_ahead(step):
            rings = {each: None for each in rings if each[1] != theme.next}
            ending = self.layout.nodes[self.layout.node_after(step.state, step.next_state)]
            rings[ending.box, theme.next] = None
        if self.layout.crowded and self.detail.nodes[0].state == step.state:
            lit = {box for box, colour in rings if colour == theme.next}
            after = (node for node in self.detail.nodes[1:] if self._box(node.state, None) in lit)
            rings |= {(node.box, theme.next): None for node in after}
        for box, colour in rings:
            is_both = colour == theme.next and (box, theme.old) in rings
            ring(canvas, box, colour, 2.5, 3.5 if is_both else 0)

    def _draw_agent(self) -> None:
        context, shown, step = self.context, self.context.shown, self.context.shown.move
        at, opacity = self.agent_pose()
        arrow = self._arrow_of(step) if step and shown.blend < 1 and not context.ui.held else None
        if step and arrow and not self.layout.crowded:
            stem = self.detail.stems.get((step.state, step.action_index or 0), arrow.curve[:1])
            way = np.vstack([stem, arrow.curve]) * self._zoom + self._corner
            way = np.vstack([self._perch(self._box(step.state, None)), way, self._perch(arrow.end)])
            gone = np.append(0, np.hypot(*np.diff(way, axis=0).T).cumsum())
            x, y = (float(np.interp(eased(shown.blend) * gone[-1], gone, each)) for each in way.T)
            at = x, y
        width = math.ceil(max(self.layout.nodes[0].box.height * 0.48, 16) * self._zoom)
        paint = partial(paint_robot, (0, 0))
        sprite = partial(context.canvas.sprite, (ROBOT_SIZE,) * 2, width / ROBOT_SIZE, paint)
        context.canvas.stamp(self.cached("robot", width, sprite), at, opacity=opacity)
        if context.run.agent.acts and not arrow:  # on its way, it would take an action's clicks
            self.make_draggable(centred((width, width), at))
