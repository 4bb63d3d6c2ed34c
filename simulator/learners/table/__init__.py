"""Tables that learn by a built-in rule."""
