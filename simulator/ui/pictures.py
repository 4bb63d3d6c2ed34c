"""Moved."""

from simulator.ui.offscreen.pictures import Pictures

__all__ = ["Pictures"]
