"""Each game's baselines on one scale, and the place of any agent among them."""
