"""Marks on the learning curve: what was changed, and when."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from simulator.common.settings import Effect, Setting, Values


class Mark(NamedTuple):
    first_step: int
    step: int  # later than `first_step` when a slider was dragged while learning went on
    text: str
    effect: Effect
    names: tuple[str, ...] = ()
    was: Any = None  # the first of those settings, before the change


def with_change(
    marks: tuple[Mark, ...],
    step: int,
    declared: Mapping[str, Setting],
    before: Values,
    changed: Values,
    continuing: bool,
) -> tuple[Mark, ...]:
    """Add a mark. A drag, or several changes at one step, make a single one."""
    setting, names = declared[next(iter(changed))], tuple(changed)
    first_step, was = step, before[setting.name]
    if marks and marks[-1].names[:1] == names[:1] and (continuing or marks[-1].step == step):
        first_step, was, marks = marks[-1].first_step, marks[-1].was, marks[:-1]
    title = setting.symbol or setting.label.lower()
    text = f"{title} {setting.show(was)} → {setting.show(changed[setting.name])}"
    effect = max(declared[name].effect for name in names)
    return (*marks, Mark(first_step, step, text, effect, names, was))


def with_edit(marks: tuple[Mark, ...], step: int, continuing: bool) -> tuple[Mark, ...]:
    mark = Mark(step, step, "map edited", Effect.PHYSICS)
    if marks and marks[-1].text == mark.text and (continuing or marks[-1].step == step):
        return (*marks[:-1], marks[-1]._replace(step=step))
    return (*marks, mark)


def with_one(marks: tuple[Mark, ...], step: int, text: str, effect: Effect) -> tuple[Mark, ...]:
    """Add a mark, in place of any equal one."""
    mark = Mark(step, step, text, effect)
    return (*(each for each in marks if each != mark), mark)
