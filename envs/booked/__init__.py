"""Booked!, the Squad Rush game. Docstrings cite the numbered rules of docs/games/booked.md."""
