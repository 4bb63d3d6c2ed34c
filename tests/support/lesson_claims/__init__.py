"""What each page of each built-in lesson says will happen.

Every module here has CLAIMS: for a file's stem, a claim for each page. A claim is the right label,
a (low, high) range of the figure, the figure itself, or None where nothing is asked.
"""

import importlib
import pkgutil

import pytest

from simulator.lessons.verdict import right_answer

CLAIMS = {}
for module in pkgutil.iter_modules(__path__):
    CLAIMS |= importlib.import_module(f"{__name__}.{module.name}").CLAIMS


def holds(claim, page, found):
    if claim is None or found is None:
        return claim is None and not page.ask
    if isinstance(claim, str):
        return right_answer(page, found.value) == [claim]
    if isinstance(claim, tuple):
        return claim[0] <= found.value <= claim[1]
    return found.value == pytest.approx(claim, rel=1e-3, abs=1e-6)
