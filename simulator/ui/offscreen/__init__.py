"""The stage drawn with no window: GIFs, and the pictures that Gymnasium asks for."""
