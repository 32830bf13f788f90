"""What all games share. Nothing here names a game."""
