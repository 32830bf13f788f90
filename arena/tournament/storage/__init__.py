"""Keeping the games: the folder, the results file, the running tally and the replays."""
