"""Self-play training. `plan` and `recipes` import no torch; the rest need the extra "train"."""
