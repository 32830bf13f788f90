"""The games. Import one by its versioned name: `from touchline.envs import booked_v0`."""
