"""Champion, version 0."""

from touchline.envs.champion.game import Champion
from touchline.envs.core.entry_points import EntryPoints

GAME = Champion
_entry_points = EntryPoints(GAME)
env = raw_env = _entry_points.env
batch = _entry_points.batch
