"""Cards that lie over the whole window until they are closed."""
