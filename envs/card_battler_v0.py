"""Card Battler, version 0."""

from touchline.envs.card_battler.game import CardBattler
from touchline.envs.core.entry_points import EntryPoints

GAME = CardBattler
_entry_points = EntryPoints(GAME)
env = raw_env = _entry_points.env
batch = _entry_points.batch
