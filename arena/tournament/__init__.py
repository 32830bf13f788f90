"""Tournaments: who meets whom, playing the games anywhere, and keeping and reporting them."""
