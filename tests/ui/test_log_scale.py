import numpy as np

from simulator.ui.toolkit.heat import LogScale
from simulator.ui.toolkit.theme import load_theme


def test_a_scale_of_counts_widened_below_zero_still_begins_at_zero():
    scale, theme = LogScale(-1, 99), load_theme("dark")
    assert scale == (0, 99)
    colours = scale.colours(np.linspace(*scale, 2), theme)
    assert list(map(tuple, colours.tolist())) == [theme.heat_zero, theme.heat_high]
