"""Parsing settings, and their sliders."""

import contextlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from simulator import QscopeError
from simulator.common.settings import Setting
from simulator.learners import AGENTS
from simulator.run.setup import set_up
from simulator.worlds import WORLDS

NUMBER = Setting("number", "Number", 0.5, "", low=-2, high=2)
WHOLE = Setting("whole", "Whole", 5, "", low=1, high=1_000_000, scale="log")
SWITCH = Setting("switch", "Switch", True, "")
CHOICE = Setting("choice", "Choice", "leaving", "", choices=("leaving", "arrival"))

DECLARED = [
    setting
    for world in WORLDS
    for agent in AGENTS
    if AGENTS[agent].acts or world == "rover"
    if not AGENTS[agent].mismatch(set_up(world, None, 0, {}).world)
    for setting in set_up(world, agent, 0, {}).declared.values()
]
SLIDERS = {
    (each.low, each.high, each.slider, each.scale, each.is_whole): each
    for each in DECLARED
    if not each.is_switch and not each.choices
}
each_slider = pytest.mark.parametrize("setting", SLIDERS.values(), ids=lambda each: each.name)


@pytest.mark.parametrize(
    ("setting", "typed", "value"),
    [
        *((NUMBER, typed, 0.25) for typed in (" 0.25 ", "0,25", ".25", "1/4", "25%", "2.5e-1")),
        (NUMBER, "0,250", 0.25), (NUMBER, "−1", -1.0), (NUMBER, 2, 2.0),
        (NUMBER, np.float64(0.1), 0.1),
        *((WHOLE, typed, 10_000) for typed in ("10000", "10,000", "10_000", "1e4", 1e4)),
        *((SWITCH, typed, True) for typed in ("on", "Yes", True, 1)),
        *((SWITCH, typed, False) for typed in ("OFF", "no", False, "0")),
        (CHOICE, " Arrival", "arrival"),
    ],
)  # fmt: skip
def test_values_as_people_type_them(setting, typed, value):
    parsed = setting.parse(typed)
    assert (parsed, type(parsed)) == (value, type(value))


@pytest.mark.parametrize(
    ("setting", "typed", "message"),
    [
        (NUMBER, "3", "number must be from −2 to 2, not 3"),
        *(
            (NUMBER, typed, f"number must be a number from −2 to 2, not '{typed}'")
            for typed in ("", "lots", "nan", "inf", "1/0", "1,2,3", None, True)
        ),
        (WHOLE, "2.5", "whole must be a whole number from 1 to 1,000,000, not '2.5'"),
        (WHOLE, "0", "whole must be from 1 to 1,000,000, not 0"),
        (SWITCH, "maybe", "switch must be on or off, not 'maybe'"),
        (CHOICE, "later", "choice must be leaving or arrival, not 'later'"),
    ],
)
def test_a_bad_value_is_refused_with_what_is_allowed(setting, typed, message):
    with pytest.raises(QscopeError) as raised:
        setting.parse(typed)
    assert str(raised.value) == message


@given(st.sampled_from([NUMBER, WHOLE]), st.text("0123456789.,/%e-−_ nif", max_size=6))
def test_any_text_is_refused_or_in_range(setting, text):
    with contextlib.suppress(QscopeError):
        assert setting.low <= setting.parse(text) <= setting.high


def test_every_default_is_allowed_and_can_be_typed_as_it_is_shown():
    for setting in DECLARED:
        assert setting.parse(setting.default) == setting.default
        assert setting.parse(setting.show(setting.default)) == pytest.approx(setting.default)
        assert setting.meaning is None or setting.meaning(setting.default)


def test_sliders_by_hand():
    assert (NUMBER.position(1), NUMBER.at(0.75)) == (0.75, 1)
    assert (WHOLE.position(1000), WHOLE.at(0.5)) == (pytest.approx(0.5), 1000)
    assert (WHOLE.nudged(1, +1), WHOLE.nudged(1, -1)) == (2, 1)


@each_slider
def test_a_slider_rises_from_end_to_end_through_allowed_values(setting):
    positions = np.linspace(0, 1, 201).tolist()
    values = [setting.at(position) for position in positions]
    assert values == sorted(values)
    ends = setting.slider or (setting.low, setting.high)
    assert (values[0], values[-1]) == (setting.at(-1), setting.at(2)) == ends
    for position, value in zip(positions, values, strict=True):
        assert setting.parse(setting.show(value)) == value
        assert setting.at(setting.position(value)) == value
        assert setting.is_whole or setting.position(value) == pytest.approx(position, abs=0.02)
        assert setting.meaning is None or setting.meaning(value)


@each_slider
@pytest.mark.parametrize("direction", [1, -1])
def test_nudging_walks_the_whole_slider_and_stops_at_its_end(setting, direction):
    first, last = (setting.at(0), setting.at(1))[::direction]
    value = first
    while value != last:
        value, before = setting.nudged(value, direction), value
        assert (value - before) * direction > 0
    assert setting.nudged(last, direction) == last


@each_slider
def test_a_typed_value_beyond_the_slider_sits_at_its_end(setting):
    assert (setting.position(setting.low), setting.position(setting.high)) == (0, 1)
    assert setting.nudged(setting.high, +1) == setting.high
    assert setting.nudged(setting.low, -1) == setting.low
