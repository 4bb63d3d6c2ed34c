"""Rule files, made as a student would: by editing a copy of Q-learning."""

from pathlib import Path

import agents

FOLDER = Path(agents.__file__).parent
Q_LEARNING = (FOLDER / "q_learning.py").read_text(encoding="utf-8")
TARGET = "    target = step.reward + gamma * next_value\n"
TARGET_LINE = Q_LEARNING.splitlines(keepends=True).index(TARGET) + 1


def edited(*swaps):
    text = Q_LEARNING
    for old, new in zip(swaps[::2], swaps[1::2], strict=True):
        assert text.count(old) == 1
        text = text.replace(old, new)
    return text


def with_line(line):
    """It becomes line `TARGET_LINE`."""
    return edited(TARGET, f"    {line}\n{TARGET}")


def written(folder, text=Q_LEARNING, name="mine.py"):
    (folder / name).write_text(text, encoding="utf-8")
    return str(folder / name)


UNDISCOUNTED = edited("gamma * next_value", "next_value")
