"""The Network view: the network itself, and one step of its training."""
