"""The runs that the window can go back to, and the curves pinned in each world."""

from collections.abc import Callable, Iterator

from simulator.run.reference_curve import ReferenceCurve
from simulator.session.open_run import OpenRun

MOST_RECENT_RUNS = 12


class RecentRuns:
    """The latest run of each world and agent, and the one that was last put aside for another."""

    def __init__(self) -> None:
        self._runs: list[OpenRun] = []  # the last is the current one
        self._pins: dict[str, tuple[ReferenceCurve, ...]] = {}  # by world
        self.put_aside: OpenRun | None = None

    def __bool__(self) -> bool:
        return bool(self._runs)

    def __iter__(self) -> Iterator[OpenRun]:
        return iter(self._runs)

    @property
    def current(self) -> OpenRun:
        return self._runs[-1]

    @property
    def others(self) -> list[OpenRun]:
        return [*self._runs[:-1], *filter(None, [self.put_aside])]

    def latest(self, wanted: Callable[[OpenRun], bool]) -> OpenRun | None:
        return next(filter(wanted, reversed(self._runs)), None)

    def make_current(self, new: OpenRun, replacing: OpenRun | None) -> OpenRun | None:
        """It displaces `replacing`, or else the run of its name. Returns that, if put aside."""
        namesake = self.latest(lambda each: each.name == new.name)
        others = [each for each in self._runs if each not in (namesake, replacing)]
        self._runs, replaced = [*others[-MOST_RECENT_RUNS:], new], replacing or namesake
        aside = replaced if replaced and replaced is not new and replaced.holds_work else None
        self.put_aside = aside or (None if self.put_aside is new else self.put_aside)
        return aside

    def fork_current(self) -> None:
        """The original lives on as the fork's rival, so nothing is put aside."""
        self._runs[-1] = self.current.fork()

    def put_copy_aside(self) -> OpenRun:
        rival = self.current.rival
        self.put_aside = self.current.copy().race(rival and rival.copy())
        return self.put_aside

    def pins_of(self, open_run: OpenRun) -> tuple[ReferenceCurve, ...]:
        return self._pins.get(open_run.run.setup.world_name, ())

    def pin(self, *curves: ReferenceCurve) -> None:
        others = (each for each in self.pins_of(self.current) if not any(map(each.same_as, curves)))
        self._pins[self.current.run.setup.world_name] = (*others, *curves)

    def clear_pins(self) -> None:
        self._pins.pop(self.current.run.setup.world_name, None)
