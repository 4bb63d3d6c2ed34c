"""Value iteration and policy iteration."""
