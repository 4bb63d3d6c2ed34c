"""Testing a frozen policy, and the exact answers to hold it against."""
