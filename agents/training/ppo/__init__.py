"""PPO, which is the default algorithm. `loop` is the whole of it."""
