"""A tabular rule in a file of the user's: loading it, guarding it, compiling it, checking it."""
