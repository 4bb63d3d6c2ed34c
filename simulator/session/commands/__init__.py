"""What the window can ask of the learner's thread. Each is a function of a `Driver`."""
