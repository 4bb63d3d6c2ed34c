"""How fast the window plays a run. It never changes what the run learns."""

import math

from simulator.common.words import brief
from simulator.explain.step import Step
from simulator.run.run import Run
from simulator.worlds.world import World

SMALLEST_CHANGE = 1e-7  # less would not show in the equation
# The pace levels off at this many times the usual effort a second, so the curve stays readable.
PLATEAU = 0.5
LOWEST_PLATEAU = 2000.0
PLANNING_RATE = 0.8  # one sweep moves every value, so there is much to see in it

# The pause on a table's first news, and the share of it that each next one gets.
LONGEST_PAUSE, PAUSE_SHARE, SHORTEST_PAUSE = 2.6, 0.85, 0.2
HURRIED_RATE, DOUBLING_SECONDS, FASTEST_HURRY = 10.0, 0.35, 5000.0  # between news
FIRST_BACKUPS, FIRST_REWARDS = 3, 4
# It stops waiting for news after so long without any, and after so long in all.
QUIET_SECONDS, WATCHING_SECONDS = 6.0, 32.0


def natural_rate(world: World) -> float:
    """Steps a second at which a world is pleasant to watch: real time, if it has any."""
    return 1 / world.continuous.step_seconds if world.continuous else 4.0


def fastest_watchable(world: World) -> float:
    """Past this many steps a second, they cannot be followed one by one."""
    return natural_rate(world) * (4 if world.continuous else 2)


def changed_a_value(step: Step) -> bool:
    """Always, for an agent without Q, whose values are NaN."""
    return not abs(step.new - step.old) <= SMALLEST_CHANGE


class FirstValues:
    """Picks out a table's news: its first rewards, and value on its way back to the start."""

    def __init__(self) -> None:
        self.rewards: set[float] = set()
        self.reached_start = False
        self._valued: set[int] = set()  # states with an action that has risen above 0
        self._backups = 0

    def news_in(self, step: Step, run: Run) -> str:
        """A sentence about the step, if it is worth stopping for."""
        world = run.world.finite
        assert world
        if step.new == step.old:
            return ""
        state = world.state_of(step.state)
        place, spread = world.place_name(state), step.new > max(step.old, 0)
        spread &= state not in self._valued
        if spread:
            self._valued.add(state)
        if step.reward and step.reward not in self.rewards and len(self.rewards) < FIRST_REWARDS:
            self.rewards.add(step.reward)
            paid = brief(step.reward, signed=True)
            return f"A first reward of {paid}. The value at {place} moves toward it."
        if math.isclose(step.target, step.reward):  # nothing came from the next state
            return ""
        self._backups += 1
        if spread and self._valued.issuperset(starts := world.model.starts.tolist()):
            self.reached_start = True
            start = "the start" if len(starts) == 1 else "every start"
            return f"Value has spread all the way back to {start}. Practice will now refine it."
        if spread or self._backups <= FIRST_BACKUPS:
            after = world.place_name(world.state_of(step.next_state))
            return f"Value spreads one step back: {place} learns from {after}, where it led."
        return ""


class Pace:
    """Speed "auto": slow while there is something new to see, then faster and faster.

    A table on a finite world is paced by its news, and hurries through the steps between.
    """

    def __init__(self, run: Run) -> None:
        world, estimate = run.world, run.learner.estimate(frozen=False)
        is_table = world.finite and run.agent.acts and estimate and estimate.table
        self._first_values = FirstValues() if is_table else None
        self._first_rate = natural_rate(world) if run.agent.acts else PLANNING_RATE
        self._effort = run.setup.tuning.effort
        self._top_rate = max(self._effort * PLATEAU, LOWEST_PLATEAU)
        # Long enough for a few real failures; and then, to take the usual effort's steps.
        self._slow_seconds, self._rising_seconds = 7.0, 22.0
        self._seconds = 0.0
        self._news, self._news_count = "", 0
        self._pause, self._quiet = 0.0, 0.0  # on the latest news, and the seconds since it came

    @property
    def watching(self) -> bool:
        """Whether it is waiting for news, and so must see every step."""
        return self._first_values is not None

    @property
    def pause_left(self) -> float:
        return max(self._pause - self._quiet, 0) if self.watching else 0

    @property
    def story(self) -> str:
        """What is happening, while it is paced by news."""
        if not self.watching:
            return ""
        return self._news or "No reward yet, so there is nothing to learn. Hurrying to the first…"

    @property
    def rate(self) -> float:
        if self.pause_left:
            return min(1 / self._pause, self._first_rate)
        if self.watching:
            first = HURRIED_RATE / PAUSE_SHARE**self._news_count if self._news else self._first_rate
            doublings = (self._quiet - self._pause) / DOUBLING_SECONDS
            return min(first * math.pow(2, doublings), FASTEST_HURRY)
        # Steps grow as the cube of time, which spreads the improvement over many seconds.
        share = max(self._seconds - self._slow_seconds, 0) / self._rising_seconds
        rising = 3 * self._effort / self._rising_seconds * share * share
        return min(self._first_rate + rising, self._top_rate)

    def elapse(self, seconds: float) -> None:
        self._seconds += seconds
        self._quiet += seconds
        if self._first_values and not self.pause_left:
            too_long = self._quiet - self._pause > QUIET_SECONDS or self._seconds > WATCHING_SECONDS
            if too_long or self._first_values.reached_start:
                self.stop_watching()

    def note(self, step: Step, run: Run) -> bool:
        """Returns whether the step is news."""
        if not (self._first_values and (news := self._first_values.news_in(step, run))):
            return False
        share = 1 if self._first_values.reached_start else PAUSE_SHARE**self._news_count
        self._pause, self._quiet = max(LONGEST_PAUSE * share, SHORTEST_PAUSE), 0.0
        self._news, self._news_count = news, self._news_count + 1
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
