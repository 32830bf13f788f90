"""Many games at once with an agent in each seat: seating, playing, logging and scoring them."""
