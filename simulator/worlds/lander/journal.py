"""A flight written down. Box2D cannot be copied, but the same events always fly the same way."""

from typing import Any

from simulator.common.errors import QscopeError
from simulator.worlds.continuous import HARDEST_PUSH, HOLD
from simulator.worlds.lander.settings import ENGINES, PHYSICS

# (CONDITIONS, *Conditions), (STEP, action, frames held) or (SHOVE, right, up)
Event = tuple[Any, ...]
CONDITIONS, STEP, SHOVE = "conditions", "step", "shove"
# A hundred times the stock time limit: a few seconds to fly again.
MOST_FRAMES = 100_000


def read_journal(journal: Any) -> tuple[int, list[Event]]:
    """The seed and the events, the first of which is the conditions at the start."""
    match journal:
        case {"seed": int(seed), "events": [[first, *_], *_] as events} if (
            0 <= seed < 2**64 and first == CONDITIONS
        ):
            if len(events) <= MOST_FRAMES:
                read = [_read_event(event) for event in events]
                if sum(event[2] for event in read if event[0] == STEP) <= MOST_FRAMES:
                    return seed, read
            raise QscopeError(f"the lander's flight is too long: over {MOST_FRAMES:,} frames")
    raise _damaged()


def _read_event(event: Any) -> Event:
    match event:
        case [kind, int(action), int(hold)] if kind == STEP:
            if 0 <= action < len(ENGINES) and HOLD.low <= hold <= HOLD.high:
                return STEP, int(action), int(hold)
        case [kind, int() | float() as right, int() | float() as up] if kind == SHOVE:
            if abs(right) <= HARDEST_PUSH and abs(up) <= HARDEST_PUSH:
                return SHOVE, right, up
        case [kind, *values] if kind == CONDITIONS and len(values) == len(PHYSICS):
            pairs = zip(PHYSICS, values, strict=True)
            return CONDITIONS, *(setting.parse(value) for setting, value in pairs)
    raise _damaged()


def _damaged() -> QscopeError:
    return QscopeError("the record of the lander's flight is damaged")
