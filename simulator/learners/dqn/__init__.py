"""DQN: its settings, its recipes, and what it shows of itself."""
