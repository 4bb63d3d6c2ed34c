"""Steps and equations as data, for any interface to lay out."""
