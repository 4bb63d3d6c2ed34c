"""Moved."""

from simulator.ui.offscreen.film import _Studio, film_episode, film_learning

__all__ = ["_Studio", "film_episode", "film_learning"]
