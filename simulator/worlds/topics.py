"""Which worlds a newcomer sees, and the headings that the rest stand under."""

from simulator.worlds import WORLDS

FIRST_WORLDS = tuple(WORLDS)[:4]


def topic_of(kind: str) -> str:
    return "Start here" if kind in FIRST_WORLDS else WORLDS[kind].topic
