"""Agents playing one another, and what the results say."""

from touchline.arena.match import Match
from touchline.arena.replay import Replay
from touchline.arena.tournament.run import run_tournament
from touchline.arena.tournament.storage.replays import tournament_replay

__all__ = ["Match", "Replay", "run_tournament", "tournament_replay"]
