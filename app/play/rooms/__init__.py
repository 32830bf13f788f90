"""What the server holds: the lobby, the rooms and the open replays."""
