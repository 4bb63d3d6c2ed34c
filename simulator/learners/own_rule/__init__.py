"""A table that learns by a rule in a user's file: loading, guarding, compiling, checking."""
