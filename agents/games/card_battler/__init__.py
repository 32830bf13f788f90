"""All that the agents know of Card Battler."""
