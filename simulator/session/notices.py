"""What the window has to tell the user."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple


class Offer(NamedTuple):
    label: str
    command: Callable[[Any], object]  # given the driver
    help: str


@dataclass(frozen=True, eq=False)
class Notice:
    text: str
    offers: tuple[Offer, ...] = ()
    is_error: bool = False
    seconds: float = float("inf")  # after which it goes by itself
    while_rewound: bool = False  # it goes when the run is back at its furthest step
    progress: Callable[[], float] | None = None  # of the work that it is about
    given: float = field(default_factory=time.monotonic)

    @property
    def expired(self) -> bool:
        return time.monotonic() - self.given > self.seconds


class Notices:
    """At most one card, which may offer remedies, and one passing remark."""

    def __init__(self) -> None:
        self.card: Notice | None = None
        self.remark: Notice | None = None

    @property
    def offers_undo(self) -> bool:
        return self.card is not None and any(each.label == "Undo" for each in self.card.offers)

    def show(self, notice: Notice) -> None:
        self.card = notice

    def say(self, text: str, seconds: float = 5) -> None:
        self.remark = Notice(text, seconds=seconds)

    def report(self, text: str, on_card: bool = False) -> None:
        """As a remark if it is short, and else on a card."""
        if len(text) < 90 and not on_card:
            self.say(text, 8)
        else:
            self.show(Notice(text, seconds=20))

    def complain(self, message: str) -> None:
        # It is not capitalised, since it may begin with a file's or a setting's name.
        # A command to be copied gets no full stop.
        ends_in_command = message.rpartition("\n")[2].startswith("  ")
        sentence = message if ends_in_command or message.endswith((".", "?")) else message + "."
        self.card = Notice(sentence, is_error=True)

    def dismiss(self) -> None:
        self.card = None

    def clear_remark(self) -> None:
        self.remark = None

    def leave_past(self) -> None:
        """Take down a card that is about an earlier step."""
        if self.card and self.card.while_rewound:
            self.card = None

    def clear(self) -> None:
        self.card = self.remark = None

    def expire(self) -> None:
        if self.card and self.card.expired:
            self.card = None
        if self.remark and self.remark.expired:
            self.remark = None
