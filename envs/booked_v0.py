"""Booked!, version 0."""

from touchline.envs.booked.game import Booked
from touchline.envs.core.entry_points import EntryPoints

GAME = Booked
_entry_points = EntryPoints(GAME)
env = raw_env = _entry_points.env
batch = _entry_points.batch
