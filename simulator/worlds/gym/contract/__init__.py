"""Trying an environment against Gymnasium's contract, for `qscope check`."""
