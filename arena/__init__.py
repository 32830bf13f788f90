"""Agents playing one another, and what the results say."""

from touchline.arena.match import Match
from touchline.arena.replay import Replay
from touchline.arena.tournament.replays import tournament_replay
from touchline.arena.tournament.run import run_tournament

__all__ = ["Match", "Replay", "run_tournament", "tournament_replay"]
