"""Fito Football, version 0."""

from touchline.envs.core.entry_points import Faces
from touchline.envs.fito_football.game import FitoFootball

GAME = FitoFootball
_faces = Faces(GAME)
env = raw_env = _faces.env
batch = _faces.batch
