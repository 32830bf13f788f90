"""Self-play training, with its loop in `ppo`. All but `plan` and `recipes` need torch."""
