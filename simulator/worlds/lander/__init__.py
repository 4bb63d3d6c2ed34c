"""The lunar lander."""
