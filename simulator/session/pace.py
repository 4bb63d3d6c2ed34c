"""How fast the window plays a run. It never changes what the run learns."""

import math
from typing import NamedTuple

from simulator.common.words import brief
from simulator.explain.step import Step
from simulator.run.run import Run
from simulator.worlds.world import FiniteWorld, World

SMALLEST_CHANGE = 1e-7  # less would not show in the equation
# The pace levels off at this many times the usual effort a second, so the curve stays readable.
PLATEAU = 0.5
LOWEST_PLATEAU = 2000.0
PLANNING_RATE = 0.8  # one sweep moves every value, so there is much to see in it

# The pause on a table's first news, and the share of it that each next one gets.
LONGEST_PAUSE, PAUSE_SHARE, SHORTEST_PAUSE = 2.6, 0.8, 0.2
HURRIED_RATE, DOUBLING_SECONDS, FASTEST_HURRY = 10.0, 0.35, 5000.0  # between news
FIRST_BACKUPS, FIRST_REWARDS, FIRST_RETURNS = 2, 4, 3
# It stops waiting for news after so long without any, and after so long in all.
QUIET_SECONDS, WATCHING_SECONDS = 6.0, 32.0


def natural_rate(world: World) -> float:
    """Steps a second at which a world is pleasant to watch: real time, if it has any."""
    return 1 / world.continuous.step_seconds if world.continuous else 4.0


def fastest_watchable(world: World) -> float:
    """Past this many steps a second, they cannot be followed one by one."""
    return natural_rate(world) * (4 if world.continuous else 2)


def changed_a_value(step: Step) -> bool:
    """For a step with no Q of its own, whose values are NaN: whether anything else was learned."""
    if math.isnan(step.old) and step.before and step.after:
        elsewhere = bool(step.revision or step.equation.change)
        return elsewhere or step.before.values != step.after.values
    return not abs(step.new - step.old) <= SMALLEST_CHANGE


class News(NamedTuple):
    story: str
    pause: float  # in seconds


class FirstValues:
    """Picks out a table's news: its first rewards, and value on its way back to the start."""

    def __init__(self) -> None:
        self.count, self.reached_start = 0, False
        self._rewards: set[float] = set()
        self._risen: set[int] = set()  # states with an action that has risen above 0
        self._backed_up: set[int] = set()

    def news_in(self, step: Step, world: FiniteWorld) -> News | None:
        if step.new == step.old:
            return None
        state = world.state_of(step.state)
        rose = step.new > max(step.old, 0) and state not in self._risen
        if not (story := self._story(step, world, state, rose)):
            return None
        # The good news has its own count, so that penalties met first do not rush it.
        earlier = 0 if self.reached_start else len(self._risen) - 1 if rose else self.count
        self.count += 1
        return News(story, max(LONGEST_PAUSE * PAUSE_SHARE**earlier, SHORTEST_PAUSE))

    def _story(self, step: Step, world: FiniteWorld, state: int, rose: bool) -> str:
        if step.updated:  # an earlier move learned, from the rewards that followed it
            self.reached_start = self.count + 1 >= FIRST_RETURNS
            earlier, paid = world.place_name(step.updated[0]), brief(step.target)
            return f"The rewards reach back to {earlier}: its move learns from a return of {paid}."
        place, after = map(world.place_name, (state, world.state_of(step.next_state)))
        if rose:
            self._risen.add(state)
        if step.reward and step.reward not in self._rewards and len(self._rewards) < FIRST_REWARDS:
            self._rewards.add(step.reward)
            paid = brief(step.reward, signed=True)
            return f"The first reward of {paid}! The value at {place} moves toward it."
        if math.isclose(step.target, step.reward):  # nothing came from the next state
            return ""
        if rose and self._risen.issuperset(starts := world.model.starts.tolist()):
            self.reached_start = True
            start = "the start" if len(starts) == 1 else "every start"
            return f"Value has spread all the way back to {start}. Practice will now refine it."
        is_early = not self._risen and len(self._backed_up) < FIRST_BACKUPS
        if not (rose or (is_early and state not in self._backed_up)):
            return ""
        self._backed_up.add(state)
        return f"Value spreads one step back: {place} learns from {after}, where its move led."


class Pace:
    """Speed "auto": slow while there is something new to see, then faster and faster.

    A table on a finite world is paced by its news, and hurries through the steps between.
    """

    def __init__(self, run: Run) -> None:
        world, estimate = run.world, run.learner.estimate(frozen=False)
        is_table = world.finite and run.agent.acts and estimate and estimate.table
        # Where an episode is one step, no value spreads, and every reward would be news.
        self._first_values = FirstValues() if is_table and not world.one_step else None
        self._first_rate = natural_rate(world) if run.agent.acts else PLANNING_RATE
        self._effort = run.setup.tuning.effort
        self._top_rate = max(self._effort * PLATEAU, LOWEST_PLATEAU)
        # Long enough for a few real failures; and then, to take the usual effort's steps.
        self._slow_seconds, self._rising_seconds = 7.0, 22.0
        self._seconds = 0.0
        self._news = News("No reward yet, so there is nothing to learn. Hurrying on to one…", 0)
        self._quiet = 0.0  # seconds since the pause on the news ended; negative during it

    @property
    def watching(self) -> bool:
        """Whether it is waiting for news, and so must see every step."""
        return self._first_values is not None

    @property
    def pause_left(self) -> float:
        return max(-self._quiet, 0) if self.watching else 0

    @property
    def story(self) -> str:
        """What is happening, while it is paced by news."""
        return self._news.story if self.watching else ""

    @property
    def rate(self) -> float:
        if self.pause_left:
            return self._first_rate
        if self._first_values:
            count = self._first_values.count  # the more has been seen, the sooner it gets going
            first = HURRIED_RATE * (1 + count / 2) if count else self._first_rate
            return min(first * math.pow(2, self._quiet / DOUBLING_SECONDS), FASTEST_HURRY)
        # Steps grow as the cube of time, which spreads the improvement over many seconds.
        share = max(self._seconds - self._slow_seconds, 0) / self._rising_seconds
        rising = 3 * self._effort / self._rising_seconds * share * share
        return min(self._first_rate + rising, self._top_rate)

    def elapse(self, seconds: float) -> None:
        self._seconds += seconds
        self._quiet += seconds
        if self._first_values and not self.pause_left:
            too_long = self._quiet > QUIET_SECONDS or self._seconds > WATCHING_SECONDS
            if too_long or self._first_values.reached_start:
                self.stop_watching()

    def note(self, step: Step, world: FiniteWorld) -> bool:
        """Returns whether the step is news."""
        if not (self._first_values and (news := self._first_values.news_in(step, world))):
            return False
        self._news, self._quiet = news, -news.pause
        return True

    def stop_watching(self) -> None:
        if self.watching:
            self._first_values, self._first_rate = None, HURRIED_RATE
            self._seconds, self._slow_seconds, self._rising_seconds = 0.0, 0.0, 8.0

    def hurry(self) -> None:
        """Jump to the top rate, so that relearning takes seconds."""
        self.stop_watching()
        self._seconds = math.inf


class Meter:
    """Steps a second, as really achieved."""

    def __init__(self) -> None:
        self.rate = 0.0
        self._steps, self._seconds = 0, 0.0

    def count(self, steps: int, seconds: float) -> None:
        self._steps += steps
        self._seconds += seconds
        if self._seconds > 0.5:
            self.rate = self._steps / self._seconds
            self._steps, self._seconds = 0, 0.0
