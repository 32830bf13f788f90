"""Booked!, version 0."""

from touchline.envs.booked.game import Booked
from touchline.envs.core.entry_points import Faces

GAME = Booked
_faces = Faces(GAME)
env = raw_env = _faces.env
batch = _faces.batch
