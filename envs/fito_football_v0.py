"""Fito Football: `env(...)` for PettingZoo, and `batch(...)` for many matches at once."""

from touchline.envs.core.faces import Faces
from touchline.envs.fito_football.game import FitoFootball

GAME = FitoFootball
env = raw_env = Faces(GAME).env
batch = Faces(GAME).batch
