"""Tile coding: linear features that carry an update over to neighbouring states."""
