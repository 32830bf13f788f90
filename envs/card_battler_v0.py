"""Card Battler, version 0."""

from touchline.envs.card_battler.game import CardBattler
from touchline.envs.core.entry_points import Faces

GAME = CardBattler
_faces = Faces(GAME)
env = raw_env = _faces.env
batch = _faces.batch
