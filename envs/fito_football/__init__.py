"""Fito Football: football with flicked disks for players and a die for the ball."""
