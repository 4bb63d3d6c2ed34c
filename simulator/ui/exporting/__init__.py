"""Writing any export. It is in `ui` because films are drawn by the window's painters."""
