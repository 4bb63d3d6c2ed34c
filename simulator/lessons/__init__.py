"""Guided lessons: data files that set up a run, ask for a prediction and check it live."""
