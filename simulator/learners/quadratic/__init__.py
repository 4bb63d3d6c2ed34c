"""Quadratic Q-learning, for a continuous action."""
