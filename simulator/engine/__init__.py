"""The one loop of experience, what it records, and compiling it."""
