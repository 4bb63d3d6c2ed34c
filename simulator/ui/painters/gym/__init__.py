"""Gymnasium environments on the stage."""
