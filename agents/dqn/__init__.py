"""Deep Q-learning: the agent, its target, its network and its replay buffer."""
