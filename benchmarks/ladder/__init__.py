"""Measuring the ladders that come with the games, and drawing them."""
