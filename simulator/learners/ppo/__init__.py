"""PPO on any world with a finite set of actions."""
