"""Errors, settings, words and files. Nothing here knows of learning."""
