"""What the agents with a neural network share."""
