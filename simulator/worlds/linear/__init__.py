"""A linear system with a quadratic cost."""
