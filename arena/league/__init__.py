"""A main policy, its exploiters and a tournament of them all, which grow together."""
