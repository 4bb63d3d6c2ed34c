"""Shortcuts, as they are written on this computer's keyboard."""

import sys

# A Mac keeps F11 for showing the desktop.
MAC_NAMES = {"F11": "Cmd+F", "Ctrl+Y": "Shift+Cmd+Z", "Ctrl": "Cmd"}
ARROWS = {"up": "↑", "right": "→", "down": "↓", "left": "←"}
ON_MAC = sys.platform == "darwin"


def local_keys(text: str) -> str:
    if ON_MAC:
        for usual, name in MAC_NAMES.items():
            text = text.replace(usual, name)
    return text


def key_sign(key: str) -> str:
    return ARROWS.get(key, key.upper())
