"""Models of stable-baselines3 as policies."""
