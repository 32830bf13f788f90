"""How `move_scorer_v0` trains on the CPU: sparse features, and both passes in compiled code."""
