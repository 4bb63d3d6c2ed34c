"""The parts of the window. Each draws itself into a rectangle from the newest snapshot."""
