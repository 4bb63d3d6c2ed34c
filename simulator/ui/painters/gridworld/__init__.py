"""The gridworld on the stage, and its editor."""
