"""The network `move_scorer_v0`, which plays and searches in compiled code without torch."""
