"""Fonts, colours and other data files."""

from pathlib import Path

FOLDER = Path(__file__).parent
