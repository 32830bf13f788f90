"""Champion: a shedding game with team collection."""
