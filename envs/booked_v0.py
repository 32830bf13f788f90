"""Booked!, version 0."""

from touchline.envs.booked.game import Booked
from touchline.envs.core.faces import Faces

GAME = Booked
env, batch = Faces(GAME).env, Faces(GAME).batch
raw_env = env
