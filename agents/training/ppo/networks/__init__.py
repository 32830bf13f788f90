"""The networks that PPO trains. `settings` lists them, and needs no torch."""
