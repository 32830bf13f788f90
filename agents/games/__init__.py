"""All that the agents know of each game, a folder a game."""
