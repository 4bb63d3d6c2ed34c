"""One agent learning in one world: setting it up, changing it, going back and saving it."""
