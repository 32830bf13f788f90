"""Reinforcement-learning environments for four football tabletop games."""
