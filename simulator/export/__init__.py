"""A run as tables, figures and films. Import each writer only to use it: some load slowly."""
