"""Card Battler, version 0."""

from touchline.envs.card_battler.game import CardBattler
from touchline.envs.core.faces import Faces

GAME = CardBattler
env, batch = Faces(GAME).env, Faces(GAME).batch
raw_env = env
