"""Champion, version 0."""

from touchline.envs.champion.game import Champion
from touchline.envs.core.entry_points import Faces

GAME = Champion
_faces = Faces(GAME)
env = raw_env = _faces.env
batch = _faces.batch
