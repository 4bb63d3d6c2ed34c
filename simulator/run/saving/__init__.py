"""The `.qscope` file."""
