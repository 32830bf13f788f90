"""Booked!, the Squad Rush game. Docstrings cite the rules by their numbers in docs/booked.md."""
