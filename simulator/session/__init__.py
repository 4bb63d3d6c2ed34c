"""A run played against the clock, on a thread of its own. No pygame here."""
