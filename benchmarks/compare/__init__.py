"""This install of Touchline against another, in turns, so that a slowdown shows."""
