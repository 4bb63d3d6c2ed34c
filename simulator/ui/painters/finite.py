"""What the painters of finite worlds share: readings, paths, hover text and dragging the agent."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from functools import partial
from typing import cast

import numpy as np
from pygame import FRect

from agents.rule import Array
from simulator.common.words import brief, compact, decimals_for, fixed, percentage, plural
from simulator.evaluation.answers import Answer, GreedyPath, greedy_path
from simulator.evaluation.exact_solution import ExactSolution
from simulator.explain.step import Credit, Step
from simulator.explain.wording import worded
from simulator.learners.inside import Inside
from simulator.learners.ranking import ranking_at
from simulator.session.commands import messages, playing
from simulator.ui.context import Context
from simulator.ui.context.quiz import feedback, parse_guess
from simulator.ui.painters import readings
from simulator.ui.painters.activity import Flashes
from simulator.ui.painters.base import STRIP, Painter
from simulator.ui.painters.question import PAINTED, POLICIES, Question
from simulator.ui.painters.readings import EXACT, VIEWS, Reading, views_of
from simulator.ui.painters.replay_points import REPLAY, REPLAY_VIEW, ReplayPoints
from simulator.ui.toolkit.canvas import Point, between, centred, eased, inset
from simulator.ui.toolkit.heat import LogScale, Scale, SteadyRange
from simulator.ui.toolkit.screen import HitArea
from simulator.ui.toolkit.theme import Colour, mix
from simulator.worlds.world import FiniteWorld

SHOWING_THE_STEP = "Q", "V and policy", "Policy"
RESTART_SECONDS = 0.5
WALK_BACK_SECONDS = 0.9  # for a return to pass from the last step of an episode to the first
SCATTER = np.array([0.7548777, 0.5698403])  # multiples of these cover a square evenly


def looks_ahead(step: Step) -> bool:
    """Whether its equation uses the value of what comes next."""
    return any(term.role == "next" for line in step.equation.lines for term in line)


class FinitePainter(Painter):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.question = Question(context)
        self.path_from: int | None = None
        self.path: GreedyPath | None = None
        self._range, self._flashes = SteadyRange(), Flashes()
        self._replay = ReplayPoints(self)

    @property
    def world(self) -> FiniteWorld:
        return cast(FiniteWorld, self.context.run.world)

    def views(self) -> dict[str, str]:
        run = self.context.run
        views = {name: view.about for name, view in views_of(run).items()}
        return views | (REPLAY_VIEW if run.inside else {})

    @abstractmethod
    def centre(self, state: int) -> Point:
        """Where the agent stands in a state."""

    @abstractmethod
    def state_at(self, point: Point) -> int | None: ...

    @abstractmethod
    def draw_states(self, rect: FRect, reading: Reading) -> None: ...

    def draw(self, rect: FRect) -> None:
        if self.view == REPLAY or (self.view == EXACT and not self.context.hiding):
            draw_strip = self.question.draw if self.view == EXACT else self._replay.draw_strip
            draw_strip(self.strip(rect))
            rect = inset(rect, 0, STRIP, 0, 0)
        run, world = self.context.run, self.world
        self._forget_other_worlds_path()
        if self.view == EXACT:
            answer = self.question.answer(world)
            guessed = self.context.hiding and self.context.quiz.revealed
            key: object = world, answer, self.question.symbol, guessed
        else:
            answer, solution = None, run.check.solution if run.check else None
            key = world, self.view, run.policy, solution
        reading = self.cached("reading", (key, self._path_start), partial(self._read, answer))
        self.draw_states(rect, reading)

        if self.view == REPLAY:
            self._replay.draw(rect, self._place_transitions, (self.centre(0), self.centre(1)))

    def _forget_other_worlds_path(self) -> None:
        world = self.context.run.setup.world_name, self.world.model.size
        self.on_change("path", world, partial(setattr, self, "path_from", None))

    def show_path_from_start(self) -> None:
        self._forget_other_worlds_path()
        self.path_from = int(self.world.model.openings[0])

    @abstractmethod
    def pair_area(self, state: int, action: int) -> FRect:
        """Room that belongs to one action of one state."""

    def _place_transitions(self, inside: Inside) -> Array:
        """Each in its own pair's area, scattered by its serial number so that it stays put."""
        states = inside.states[:, 0].astype(int).tolist()
        pairs = list(zip(states, inside.actions.tolist(), strict=True))
        areas = {pair: tuple(self.pair_area(*pair)) for pair in set(pairs)}
        corners, sizes = np.array([areas[pair] for pair in pairs]).reshape(-1, 2, 2).swapaxes(0, 1)
        return np.asarray(corners + sizes * (inside.serials[:, None] * SCATTER % 1))

    def _read(self, answer: Answer | None) -> Reading:
        run, world = self.context.run, self.world
        if self.context.world_only:
            reading = readings.bare(world)
            self.scale = self._range.around(reading.extremes, run.setup)
            return reading
        if self.view == REPLAY:
            self.scale = Scale(0, 1)
            return readings.unknown("", world)
        if self.view == EXACT and self.context.hiding:
            self.path = None
            self.scale = self._range.around(world.payouts, "hidden")
            self.scale_label = worded(world, "Q*")
            return readings.guessed(self.context.snapshot.run, world, self.context.quiz.revealed)
        # The other racer's view may be one that this one lacks, such as one of two tables.
        usual = VIEWS["V and policy" if self.view in VIEWS else "Q"]
        usual = usual if run.estimate else VIEWS["Policy"]
        read = views_of(run).get(self.view, usual).read
        reading = read(run, world) if read else readings.exact(world, answer, self.question.symbol)
        scale = self._range.around(reading.extremes, (run.setup, reading.symbol))
        self.scale = self.shared(LogScale(*scale) if reading.counts else scale)
        self.scale_label = worded(world, reading.symbol) or "reward"
        self.path, start = None, self._path_start
        has_way = start is not None and (start == self.path_from or reading.arrows[start].any())
        if start is not None and start in world.states and has_way:
            policy = answer or Answer(reading.values, reading.values, reading.arrows)
            self.path = greedy_path(world, run.settings["gamma"], policy, start)
        # A network's values all waver a little at every step; that is not worth a flash.
        is_table = bool(run.estimate and run.estimate.table)
        least = 0.7 if is_table and run.agent.acts and not self.context.shown.sampled else 0
        noise = 0 if is_table else (scale.high - scale.low) / 2
        subject = run.setup, world, self.view, self.context.hiding
        self._flashes.note(reading.values, subject, least, noise)
        return reading

    @property
    def _path_start(self) -> int | None:
        """In a race each side shows its path unasked, if there is only one start."""
        whole, starts = self.context.snapshot.run, self.world.model.starts
        asked = None if self.context.withholding else self.path_from
        if asked is None and whole and whole.rival and len(starts) == 1:
            return int(starts[0])
        return asked

    @property
    def _is_part(self) -> bool:
        """Whether the view is one of several tables that the agent keeps."""
        estimate = self.context.run.estimate
        return estimate is not None and self.view in estimate.parts

    @property
    def shows_step(self) -> bool:
        return not self.context.world_only and (self.view in SHOWING_THE_STEP or self._is_part)

    def flashes(self) -> list[tuple[int, int | None, float]]:
        """The state, column and brightness of each value that has just changed."""
        shown = self.context.shown
        if shown.step is None or shown.demonstration or not self.shows_step:
            return []
        lit = {
            (state, None if self.world.is_exit(state) else column): brightness
            for (state, column), brightness in self._flashes.shining().items()
        }
        return [(*pair, brightness) for pair, brightness in lit.items()]

    def fits_in_half(self, view: str) -> bool:
        estimate = self.context.run.estimate
        is_part = estimate is not None and view in estimate.parts
        return is_part or (view in VIEWS and view != EXACT)

    def caption(self) -> str:
        check = self.context.run.check
        if self.view == REPLAY:
            return self._replay.caption()
        if self.view == EXACT and self.context.withholding:
            return "The exact values are withheld while an assignment is open."
        if self.view == EXACT and self.context.lesson_hides:
            return "The exact values are hidden until you have answered on the lesson's card."
        if self.path_from is not None and self.context.withholding:
            return "Paths and their returns are withheld while an assignment is open."
        if self.view == EXACT and self.context.hiding:
            what = "an action" if self.world.has_choices else "a state"
            text = f"Answers are hidden. Click {what} and type your guess for its Q*."
            return worded(self.world, text)
        if self.view == "Error" and self.context.hiding:
            return "Answers are hidden, and so are the errors."
        if self.view in (EXACT, "Error") and not check:
            return "Working out the true values…"
        if check and check.solution.caveat:
            return check.solution.caveat
        if self.view == EXACT and self.question.policy == PAINTED:
            return POLICIES[PAINTED]
        if self.path_from is None and (caption := self._caption_of_mean()):
            return caption
        if self.path and self.path_from is None:
            return "The green lines are where each racer's best moves lead, if nothing slips."
        if path := self.path:
            total = "?" if self.context.lesson_hides else brief(path.total, 4)
            return (
                f"Greedy path from {self.world.place_name(path.states[0])}, if nothing slips: "
                f"{plural(path.steps, 'step')} {path.end}, discounted return {total}"
            )
        return ""

    def _caption_of_mean(self) -> str:
        """The equation's numbers are those of single tables, and so differ from the ones lit."""
        context, step = self.context, self.context.shown.step
        if not (step and step.updated_part and self.view == "Q") or context.snapshot.playing:
            return ""
        text = "These are the means of two tables. For the equation's numbers, see the"
        tabs = " and ".join(sorted({step.updated_part, step.next_part}))
        return worded(self.world, f"{text} {tabs} tabs.")

    @property
    def asks_for_actions(self) -> bool:
        """Whether a click in the exact view is to guess a value, or to paint a policy."""
        return self.context.hiding or self.question.policy == PAINTED

    def pick(self, state: int, action: int | None) -> None:
        """A click on one action of a state; or Enter on the state, which goes through them."""
        context, shown = self.context, self.context.shown
        is_here = self.has_agent and state == self.world.state_of(shown.state)
        if self.view == EXACT and context.lesson_hides:
            return
        if self.view == EXACT and context.hiding:
            actions = self.world.actions_in(state)
            unguessed = (each for each in actions if (state, each) not in context.quiz.revealed)
            self._ask_for_guess(state, next(unguessed, actions[0]) if action is None else action)
        elif self.view == EXACT and self.question.policy == PAINTED:
            self.question.paint(state, action)
        elif action is not None and is_here and not shown.demonstration:
            context.aimed(playing.step, action)()
        else:
            self.pick_elsewhere(state)

    def pick_elsewhere(self, state: int) -> None:
        """A click on a state that the agent is not in."""
        self.toggle_path(state)

    def _ask_for_guess(self, state: int, action: int) -> None:
        context, run = self.context, self.context.snapshot.run

        def accept(text: str) -> None:
            guess = parse_guess(text)
            if run and run.check and not context.lesson_hides:
                context.quiz.revealed |= {(state, action)}
                said = feedback(guess, run.check.solution.q[state, action])
                context.command(messages.say, said, 8)()

        context.ui.type_into(centred((84, 28), self.pair_area(state, action).center), "", accept)

    def toggle_path(self, state: int) -> None:
        self.path_from = None if state == self.path_from else state

    @property
    def has_agent(self) -> bool:
        acts = self.context.shown.demonstration or self.context.run.setup.agent.acts
        return acts and self.view != REPLAY

    def highlights(self) -> list[tuple[int, int | None, Colour]]:
        """The states or pairs in the equation, each in its term's colour."""
        step, theme = self.context.shown.step, self.context.theme
        if step is None or not self.shows_step or not step.equation.lines:
            return []
        here, there = map(self.world.state_of, (step.state, step.next_state))
        if step.choice == "planned":
            used = [(state, None, theme.next) for state in step.used_states]
            return [*used, (here, None, theme.old)]
        pale = mix(theme.panel, theme.old, 0.55)
        earlier = [(each.state, each.action, pale) for each in self.credits()]
        updated_state, updated_action = step.updated or (here, step.action_index)
        updated = [(updated_state, updated_action, theme.old)]
        following = [(there, action, theme.next) for action in step.next_actions]
        by_state = not self.context.run.estimate  # its equation is about states, not actions
        if by_state and looks_ahead(step):
            following = [(there, 0, theme.next)]
        if self._is_part:
            following *= self.view == step.next_part
            updated *= self.view == step.updated_part
        return [
            (state, None if by_state or self.world.is_exit(state) else action, ink)
            for state, action, ink in (*earlier, *following, *updated)
        ]

    def credits(self) -> list[Credit]:
        """The return from the first visit to each pair. They appear from the last one backwards."""
        shown = self.context.shown
        if shown.step is None or not self.shows_step or shown.step is self.context.quiz.unguessed:
            return []
        hurried = self.context.snapshot.playing  # the next step may come at any moment
        share = 1 if hurried else max(shown.age - shown.seconds, 0) / WALK_BACK_SECONDS
        backwards = shown.step.credited[::-1]
        reached = backwards[: 1 + int(min(share, 1) * len(backwards))]
        return list({(each.state, each.action): each for each in reached}.values())

    def traces(self) -> list[tuple[int, int, float]]:
        """The pairs that the next error will also reach, and how strongly."""
        table = self.context.run.estimate and self.context.run.estimate.table
        if self.context.shown.demonstration or not table:
            return []
        return list(zip(*(np.asarray(each).tolist() for each in table.traces), strict=True))

    def agent_pose(self) -> tuple[Point, float]:
        """Where to draw the agent, and how solidly."""
        context, shown = self.context, self.context.shown
        if context.ui.held == "agent on stage":
            return context.ui.pointer, 0.85
        if shown.between_episodes:
            # The episode is over: fade out, and in again where the next one starts.
            faded = (shown.age - shown.seconds) / RESTART_SECONDS - 0.5
            if faded > 0.5:
                return self.centre(shown.state), min(2 * faded - 1, 1)
            if faded > 0:
                return self.centre(shown.scenes[1]), 1 - 2 * faded
        (x0, y0), (x1, y1), share = *map(self.centre, shown.scenes), eased(shown.blend)
        return (between(x0, x1, share), between(y0, y1, share)), 1

    def bump(self) -> float:
        """From 0 up to 1 and back, during a move that goes nowhere."""
        step = self.context.shown.move
        blocked = step and step.state == step.next_state and not self.world.terminal[step.state]
        return math.sin(math.pi * self.context.shown.blend) if blocked else 0

    def make_draggable(self, rect: FRect) -> None:
        context = self.context

        def drop(point: Point) -> None:
            state = self.state_at(point)
            if state is not None and state != context.shown.state:
                context.aimed(playing.place, state)()
            elif state is not None:
                self.toggle_path(state)

        pause = context.command(playing.pause)
        tip = "Drag the agent to any state, and step from there."
        context.ui.add(HitArea("agent on stage", rect, tip, press=lambda _: pause(), release=drop))

    def readout(self, point: Point) -> str:
        state = self.state_at(point)
        return "" if state is None else self.describe(state, self.world.actions_in(state))

    def describe(self, state: int, actions: Sequence[int]) -> str:
        """A line about a state, and one about each of these actions of it."""
        world, run = self.world, self.context.run
        place = world.place_name(state)
        if place != world.label(state):  # a name is left as it was typed
            place = place[:1].upper() + place[1:]
        lines = [f"{place} · the episode ends here" if world.terminal[state] else place]
        if not run.estimate:
            if (v := run.policy.learned_v([state])) is not None:
                lines[0] += f" · V {brief(v[0], 4)}"
            chances = ranking_at(run.policy, world, state).values
            each_action = (
                f"{world.actions[each].name}: {percentage(chances[each])}" for each in actions
            )
            return "\n".join([*lines, *each_action])
        q, visits = run.estimate.q_at(state), run.estimate.visits([state])
        decimals = decimals_for(run.check.solution.size if run.check else 1, 5)
        exact: Answer | ExactSolution | None = run.check.solution if run.check else None
        symbol = "Q*"
        if self.view == EXACT and not self.context.hiding:
            exact, symbol = self.question.answer(world), "Q" + self.question.symbol[1:]
        for index in [int(q.argmax())] if world.is_exit(state) else actions:
            facts = [f"Q {fixed(q[index], decimals)}"]
            for name, part in run.estimate.parts.items():
                facts.append(f"{name} {fixed(part.estimate.q_at(state)[index], decimals)}")
            if exact:
                facts.append(f"{symbol} {fixed(exact.q[state, index], decimals)}")
            if visits is not None and run.setup.agent.acts:
                tries = visits[0, index]
                facts.append(f"tried {compact(tries)}×" if tries else "untried")
            lines.append(f"{world.action_name(state, index)}: {worded(world, ' · '.join(facts))}")
        return "\n".join(lines)
