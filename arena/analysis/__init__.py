"""The questions that a game's designer asks, answered from a match."""
