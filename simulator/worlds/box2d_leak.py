"""Box2D 2.3 never frees a shape that was given to a fixture's definition.

That is 1.6 kB for each of the lander's episodes, or about 5 MB a minute at full speed.
"""

import sys
from functools import cache
from typing import Any


def stop_box2d_leaking() -> None:
    """Patch Box2D once for the whole process, if it has been imported."""
    if definition := getattr(sys.modules.get("Box2D"), "b2FixtureDef", None):
        _let_python_keep_shapes(definition)


@cache
def _let_python_keep_shapes(definition: Any) -> None:
    """A fixture copies its shape, so the shape need only live as long as the definition."""
    native = definition.shape

    def get(self: Any) -> Any:
        return vars(self).get("_kept_shape") or native.fget(self)

    def keep(self: Any, shape: Any) -> None:
        owned = getattr(shape, "thisown", False)
        native.fset(self, shape)  # disowns it
        self._kept_shape = shape
        if owned:
            shape.thisown = True

    definition.shape = property(get, keep)
