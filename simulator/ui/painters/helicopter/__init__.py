"""The helicopter on the stage."""
