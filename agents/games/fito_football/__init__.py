"""All that the agents know of Fito Football."""
