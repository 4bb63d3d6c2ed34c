"""A Gymnasium environment with no table: its own picture, over the numbers that the agent sees."""

from typing import cast

from pygame import FRect

from simulator.common.words import brief, fixed
from simulator.ui.painters.continuous import ROOMY, ContinuousPainter
from simulator.ui.painters.gym.pictures import renderer_of
from simulator.ui.toolkit.canvas import between, inset
from simulator.ui.toolkit.theme import NUMBER, SMALL, STRONG
from simulator.worlds.continuous import changing_first
from simulator.worlds.gym.stepped import SteppedGym

FOOT = 34
MORE = 60  # the room to say how many numbers are not shown


class SteppedGymPainter(ContinuousPainter):
    hint = "Click an action below, or press its key, to take one step."
    scene_about = "The environment's own picture."

    def draw_scene(self, rect: FRect) -> None:
        context, shown, renderer = self.context, self.context.shown, renderer_of(self.context)
        before, after = shown.scenes
        # A step may be held for several frames, which are shown in turn.
        frames = round(between(len(before.frames), len(after.frames), shown.blend))
        renderer.follow(after._replace(frames=after.frames[:frames]))
        context.canvas.fill(rect, context.theme.panel)
        top = 22 if rect.width < ROOMY else 0
        self._picture = renderer.draw(context, inset(rect, 0, top, 0, FOOT))

    def draw_over_scene(self, rect: FRect) -> None:
        context, canvas, theme = self.context, self.context.canvas, self.context.theme
        shown, world, step = context.shown, self.world, context.shown.step
        style, y = NUMBER.sized(13), rect.bottom - FOOT / 2 + 2
        score = f"{world.scoring.name} {brief(context.episode.score, 4)}"
        narrow = rect.width < ROOMY  # so the score goes above the picture
        at = rect.right - 4, rect.top + 10 if narrow else y
        width = canvas.text(score, at, style, theme.reward, "right")
        right = rect.right if narrow else rect.right - width - 16
        left, state = rect.left + 4, world.state_of(shown.reached)
        size = cast(SteppedGym, world).origin.observations.size
        listed = [index for index in changing_first(world.axes) if index < size]
        for count, index in enumerate(listed):
            axis, number = world.axes[index], state[index]
            decimals = 0 if axis.whole else 2 + (axis.high - axis.low < 0.5)
            text = fixed(number, decimals, signed=not axis.whole)
            room = max(30 if axis.whole else 38 + 8 * decimals, canvas.width(text, style) + 12)
            spare = MORE if count < len(listed) - 1 else 0
            if left + canvas.width(axis.symbol, SMALL) + room + spare > right:
                canvas.text(f"+ {len(listed) - count} more", (left, y), SMALL, theme.dim)
                break
            left += canvas.text(axis.symbol, (left, y), SMALL, theme.dim) + 5
            canvas.text(text, (left, y), style)
            left += room
        if step and step.ending and shown.blend >= 1:
            text = step.ending.capitalize()
            badge = FRect(0, 0, canvas.width(text, STRONG) + 28, 30)
            badge.topright = self._picture.right - 10, self._picture.top + 10
            canvas.box(badge, theme.accent, 15)
            canvas.text(text, badge.center, STRONG, theme.on_accent, "centre")
