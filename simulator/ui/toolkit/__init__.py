"""Drawing, controls and plots. Nothing here knows of the run on the stage."""
