"""Proximal policy optimisation: its clipped objective, its advantages, and the agent."""
