"""The network `steering_v0`, for continuous actions: it picks a rough move, then steers it."""
