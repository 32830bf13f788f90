"""All that the agents know of Champion."""
