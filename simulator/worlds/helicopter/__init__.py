"""A hovering helicopter."""
