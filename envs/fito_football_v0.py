"""Fito Football, version 0."""

from touchline.envs.core.entry_points import EntryPoints
from touchline.envs.fito_football.game import FitoFootball

GAME = FitoFootball
_entry_points = EntryPoints(GAME)
env = raw_env = _entry_points.env
batch = _entry_points.batch
