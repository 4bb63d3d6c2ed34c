"""A lesson's card, and the guide that drives the run for it."""
