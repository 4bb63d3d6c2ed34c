"""Views of a run that both panels and painters draw."""
