"""The user's data folder."""

from pathlib import Path

import platformdirs


def data_folder() -> Path:
    return platformdirs.user_data_path("Qscope", appauthor=False)
