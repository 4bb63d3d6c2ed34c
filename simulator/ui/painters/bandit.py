"""The bandit: a column for each arm, with its hidden distribution, its rewards and its estimate."""

import math
from functools import partial
from typing import NamedTuple, cast

import numpy as np
from pygame import FRect

from agents.rule import Array
from simulator.common.words import brief, compact, fixed, percentage
from simulator.engine.history import ENDING, TOTAL
from simulator.explain.step import Ranking
from simulator.learners.ranking import ranking_at
from simulator.session.commands import playing
from simulator.ui.painters.base import Painter
from simulator.ui.toolkit.canvas import between, centred, eased, inset
from simulator.ui.toolkit.heat import Scale
from simulator.ui.toolkit.plot import NOTE, TICK, ticks
from simulator.ui.toolkit.screen import HitArea
from simulator.ui.toolkit.theme import BOLD_NUMBER, SMALL_NUMBER, STRONG, Colour, mix
from simulator.worlds.bandit import SPREAD, Bandit

MARGIN, LEGEND, ROW, BUTTON = 68, 24, 19, 32
RECENT = 20  # rewards of each arm that are drawn
LEAST_REACH = 4  # of the vertical axis, each way
TAILS = np.linspace(-2.7, 2.7, 49)  # of a distribution, in standard deviations
GOLDEN = 0.618034  # multiples of it spread evenly over a line
# Columns this wide have room for a lever, for two decimals, and for one.
ROOMY, TWO_DECIMALS, ONE_DECIMAL = 44, 32, 23
DASHED = 15, 1  # the size of the legend's dashed line
ESTIMATES, PULLS = "Q(a)", "pulls n"


class Row(NamedTuple):
    """A line of numbers under the arms."""

    name: str
    meaning: str
    texts: list[str]
    colour: Colour


class BanditPainter(Painter):
    _plot: FRect
    _values: Scale

    @property
    def hint(self) -> str:  # type: ignore[override]
        answers = "shows" if self.context.hiding else "hides"
        key = "" if self.context.lesson_hides else f" H {answers} the true means."
        return f"Click an arm, or press its number, to pull it.{key}"

    @property
    def world(self) -> Bandit:
        return cast(Bandit, self.context.run.world)

    @property
    def _pulls(self) -> bool:
        """Whether the run on the stage is the one pulling: a planner pulls nothing."""
        return self.context.run.agent.acts and not self.context.world_only

    def views(self) -> dict[str, str]:
        return {"Arms": "What each arm really pays, what it has paid, and what the agent expects."}

    def caption(self) -> str:
        is_fast = self.context.shown.sampled and self.context.snapshot.playing
        return "Pulling at speed: the arm in yellow is that of one recent pull" * is_fast

    def draw(self, rect: FRect) -> None:
        context, run = self.context, self.context.run
        pitch = (rect.width - MARGIN - 4) / len(self.world.actions)
        decimals = 1 if ONE_DECIMAL <= pitch < TWO_DECIMALS else 2
        subject = run.policy, self.world, tuple(context.settings.items()), context.hiding, decimals
        ranking, every_row = self.cached("numbers", subject, partial(self._numbers, decimals))
        # Where the columns are too narrow for the rest, pointing at an arm gives them.
        rows = [row for row in every_row if pitch >= ONE_DECIMAL or row.name == PULLS]
        estimates = ranking.values if run.estimate else ()
        self._values = self._range(estimates)
        self._plot = inset(rect, MARGIN, LEGEND + 6, 4, BUTTON + 10 + ROW * len(rows))
        key = self.world, self._values, tuple(self._plot), context.hiding
        self.still("board", key, rect, partial(self._draw_distributions, rect))
        self._draw_legend(rect, ranking)
        if self._pulls:
            self._draw_rewards()
        for arm, estimate in enumerate(estimates):
            self._draw_estimate(arm, estimate, ranking)
        for arm, chance in enumerate(self._chances(ranking)):
            column = self._column(arm).scale_by(0.8, 1)
            bar = FRect(column.left, column.bottom - 10, max(chance * column.width, 2), 5)
            context.canvas.box(bar.move_to(width=column.width), context.theme.line, 2)
            context.canvas.box(bar, context.theme.next, 2)
        self._draw_pull()
        self._draw_rows(rows, ranking)
        for arm in range(len(self.world.actions)):
            self._draw_button(arm, every_row)

    def _chances(self, ranking: Ranking) -> tuple[float, ...]:
        return ranking.chances if self.context.run.estimate else ranking.values

    def _numbers(self, decimals: int) -> tuple[Ranking, list[Row]]:
        context, run, theme = self.context, self.context.run, self.context.theme
        ranking, rows = Ranking(), []
        if not context.world_only:
            ranking = ranking_at(run.policy, self.world, 0, context.settings) or ranking
        if run.estimate and ranking.values:
            texts = [fixed(each, decimals) for each in ranking.values]
            rows.append(Row(ESTIMATES, "what the agent expects it to pay", texts, theme.accent))
        if ranking.bonuses:
            texts = [
                f"+{fixed(each, decimals)}" if each < math.inf else "∞" for each in ranking.bonuses
            ]
            rows.append(Row("bonus", "what UCB adds, for being unsure of it", texts, theme.next))
        if chances := self._chances(ranking):
            texts = [percentage(each) for each in chances]
            rows.append(Row("chance", "how likely it is to be pulled next", texts, theme.next))
        if self._pulls:
            visits = run.policy.visits([0])
            meaning = "how often it has been pulled"
            if visits is None:
                arms = run.record.episodes[:, ENDING].astype(int)
                visits = np.bincount(arms, minlength=len(self.world.actions))[None]
                meaning += f", of the latest {len(arms):,}" * (len(arms) < run.record.count)
            rows.append(Row(PULLS, meaning, [compact(each) for each in visits[0]], theme.text))
        texts = ["?" if context.hiding else fixed(each, decimals) for each in self.world.means]
        rows.append(Row("true mean", "what it really pays on average", texts, theme.dim))
        return ranking, rows

    def _range(self, estimates: tuple[float, ...]) -> Scale:
        """While answers are hidden it must not give them away."""
        heights = [-LEAST_REACH, LEAST_REACH, *estimates, self.context.settings.get("initial_q", 0)]
        if not self.context.hiding:
            heights += [*(self.world.means[:, None] + SPREAD * TAILS[[0, -1]]).flat]
        return Scale(math.floor(2 * min(heights)) / 2 - 0.25, math.ceil(2 * max(heights)) / 2 + 0.5)

    def _y(self, values: Array | float) -> Array:
        return np.asarray(np.interp(values, self._values, (self._plot.bottom, self._plot.top)))

    def _column(self, arm: int) -> FRect:
        plot, pitch = self._plot, self._plot.width / len(self.world.actions)
        return FRect(plot.left + arm * pitch + 2, plot.top, pitch - 4, plot.height)

    def _half_width(self) -> float:
        return min(self._column(0).width * 0.42, 44)

    def _draw_distributions(self, rect: FRect) -> None:
        canvas, theme, plot = self.context.canvas, self.context.theme, self._plot
        means, half = self.world.means, self._half_width()
        canvas.fill(rect, theme.panel)
        for arm in range(len(means)):
            canvas.box(self._column(arm), mix(theme.panel, theme.background, 0.55), 8)
        for tick in ticks(self._values, max(int(plot.height / 30), 2)):
            y = float(self._y(tick))
            ink = theme.line if tick == 0 else mix(theme.panel, theme.line, 0.45)
            canvas.rule((plot.left, y), (plot.right, y), ink)
            canvas.text(brief(tick), (plot.left - 10, y), TICK, theme.dim, "right")
        if self.context.hiding:
            return
        widths = half * np.exp(-(TAILS**2) / 2)
        for arm, mean in enumerate(means):
            is_best, x, y = mean == means.max(), self._column(arm).centerx, float(self._y(mean))
            ys, tint = self._y(mean + SPREAD * TAILS), theme.reward if is_best else theme.dim
            outline = np.column_stack([x + np.append(widths, -widths), np.append(ys, ys[::-1])])
            canvas.polygon(outline, mix(theme.panel, tint, 0.14))
            canvas.lines(outline, mix(theme.panel, tint, 0.38), 1, closed=True)
            canvas.rule((x - half, y), (x + half, y), mix(theme.panel, tint, 0.9), dash=3)
            if is_best:
                # Below, since a UCB bonus rises through the top.
                canvas.text("best", (x, ys[0] + 9), NOTE, tint, "centre")

    def _draw_legend(self, rect: FRect, ranking: Ranking) -> None:
        context, canvas, theme = self.context, self.context.canvas, self.context.theme
        step = context.shown.step
        entries = [
            (context.run.estimate and ranking.values, "estimate Q(a)", (14, 4), theme.accent),
            (step and math.isfinite(step.old), "Q(a) before", (14, 2), theme.old),
            (self._pulls, "recent rewards", (5, 5), theme.reward),
            (ranking.bonuses, "UCB bonus", (3, 12), theme.next),
            (self._chances(ranking), "chance", (14, 4), theme.next),
            (not context.hiding, "true mean", DASHED, theme.dim),
            (not context.hiding, "true distribution", (10, 12), mix(theme.panel, theme.dim, 0.4)),
        ]
        left, y = self._plot.left + 4, rect.top + LEGEND / 2 + 2
        canvas.text("reward", (self._plot.left - 10, y), NOTE, theme.dim, "right")
        for is_shown, name, size, colour in entries:
            if is_shown and left + size[0] + 6 + canvas.width(name, NOTE) < rect.right:
                if size == DASHED:
                    canvas.rule((left, y), (left + size[0], y), colour, dash=3)
                else:
                    canvas.box(centred(size, (left + size[0] / 2, y)), colour, min(size) / 2)
                left += size[0] + 6
                left += canvas.text(name, (left, y), NOTE, theme.dim) + 12

    def _draw_rewards(self) -> None:
        """Older ones are fainter. Each keeps its place across the column."""
        canvas, theme, record = self.context.canvas, self.context.theme, self.context.run.record
        arms, half = record.episodes[:, ENDING], self._half_width()
        radius = 2.6 if half > 12 else 1.8
        dots = [
            canvas.dot(radius, mix(theme.panel, theme.reward, share))
            for share in np.linspace(0.35, 0.85, RECENT)
        ]
        for arm in range(len(self.world.actions)):
            rows = np.flatnonzero(arms == arm)[-RECENT:]
            across = (rows + record.count - len(arms)) * GOLDEN % 1 - 0.5
            xs = self._column(arm).centerx + across * half
            places = np.column_stack([xs, self._y(record.episodes[rows, TOTAL])])
            canvas.scatter(dots[RECENT - len(rows) :], places)

    def _draw_estimate(self, arm: int, estimate: float, ranking: Ranking) -> None:
        canvas, theme, shown = self.context.canvas, self.context.theme, self.context.shown
        if (step := shown.step) and step.action_index == arm and step.new == estimate:
            estimate = between(step.old, step.new, eased(shown.blend))
        x, y, half = self._column(arm).centerx, float(self._y(estimate)), self._half_width()
        if ranking.bonuses:
            reach = estimate + ranking.bonuses[arm]
            top = float(self._y(min(reach, self._values.high)))
            canvas.box(FRect(x - 1.25, top + 2, 2.5, max(y - top - 2, 1)), theme.next, 1)
            if reach > self._values.high:
                canvas.pointer((x, top + 6), (0, -1), 6, theme.next)
            else:
                canvas.box(centred((half, 3), (x, top)), theme.next, 1.5)
        colour = theme.accent if ranking.known[arm] else mix(theme.panel, theme.accent, 0.45)
        canvas.box(centred((2 * half + 2, 7), (x, y)), theme.panel, 3.5)
        canvas.box(centred((2 * half, 4.5), (x, y)), colour, 2)

    def _draw_pull(self) -> None:
        """The step in the equation, each number in its term's colour."""
        canvas, theme, step = self.context.canvas, self.context.theme, self.context.shown.step
        if step is None or step.action_index is None or step.choice == "planned":
            return
        column, half = self._column(step.action_index), self._half_width()
        canvas.outline(column, mix(theme.panel, theme.old, 0.8), 1.5)
        x, y = column.centerx, float(self._y(step.reward))
        if math.isfinite(step.old):
            was = float(self._y(step.old))
            canvas.box(centred((2 * half, 2), (x, was)), theme.old, 1)
            canvas.rule((x, min(y, was)), (x, max(y, was)), theme.error, dash=2.5)
        canvas.circle((x, y), 7, theme.panel)
        canvas.circle((x, y), 5.5, theme.reward)
        text, style = fixed(step.reward, 2, signed=True), BOLD_NUMBER.sized(12)
        away = 18 if step.reward < step.old else -18
        tag = centred((canvas.width(text, style) + 10, 18), (x, y + away)).clamp(self._plot)
        canvas.box(tag, theme.panel, 6, opacity=0.85)
        canvas.text(text, tag.center, style, theme.reward, "centre")

    def _draw_rows(self, rows: list[Row], ranking: Ranking) -> None:
        canvas, plot, width = self.context.canvas, self._plot, self._column(0).width + 3
        size = 12 if width >= ROOMY else 9.5
        for index, row in enumerate(rows):
            y = plot.bottom + BUTTON + 10 + (index + 0.5) * ROW
            canvas.text(row.name, (plot.left - 6, y), NOTE, row.colour, "right")
            name = FRect(plot.left - MARGIN, y - ROW / 2, MARGIN, ROW)
            self.context.ui.add(HitArea(f"row {row.name}", name, f"For each arm, {row.meaning}."))
            for arm, text in enumerate(row.texts):
                is_best = row.name == ESTIMATES and sum(ranking.best) == 1 and ranking.best[arm]
                style = (BOLD_NUMBER if is_best else SMALL_NUMBER).sized(size)
                text = text if canvas.width(text, style) <= width else "·"
                canvas.text(text, (self._column(arm).centerx, y), style, row.colour, "centre")

    def _draw_button(self, arm: int, rows: list[Row]) -> None:
        """A slot machine's lever, which dips as it is pulled."""
        context, canvas, theme = self.context, self.context.canvas, self.context.theme
        column, action, step = self._column(arm), self.world.actions[arm], context.shown.step
        button = FRect(column.left, column.bottom + 5, column.width, BUTTON)
        is_pulled = bool(step and step.action_index == arm and step.choice != "planned")
        face = theme.raised if context.ui.is_hot(action.name) else theme.control
        ink = theme.old if is_pulled else theme.text
        canvas.box(button, mix(face, theme.old, 0.2 * is_pulled), 7)
        x, y = button.center
        if column.width >= ROOMY:
            dip = math.sin(math.pi * context.shown.blend) * is_pulled
            knob, pivot = (x + 16, y - 7 + 14 * dip), (x + 9, y + 6)
            canvas.line(pivot, knob, theme.dim, 2)
            canvas.box(centred((4, 10), pivot).move(-1, -1), theme.faint, 2)
            canvas.circle(knob, 3.6, theme.old if is_pulled else theme.error)
            x -= 8
        canvas.text(str(arm + 1), (x, y), STRONG.sized(min(14, column.width * 0.7)), ink, "centre")
        if self._pulls:
            pull = context.aimed(playing.step, arm)
            lines = [f"{row.name} = {row.texts[arm]}: {row.meaning}" for row in rows]
            key = f", or press {action.key}" * bool(action.key)
            tip = "\n".join([f"Click to pull {action.name}{key}.", *lines])
            context.ui.control(HitArea(f"act {action.name}", column.union(button), tip, pull), 8)
