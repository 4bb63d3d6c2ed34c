"""From what a run recorded to curves, figures and advice."""
