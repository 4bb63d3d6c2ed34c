"""The linear system on the stage."""
