"""A small MDP, drawn as a graph."""
