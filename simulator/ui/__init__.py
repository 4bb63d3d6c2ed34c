"""The window. The only place that imports pygame, and only ever on the main thread."""
