"""One seat of a game as an env for a learner, with agents in the other seats."""
