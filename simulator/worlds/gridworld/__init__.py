"""Gridworlds, their maps, and map files."""
