"""Agents playing one another, and what the results say."""

from touchline.arena.analysis.run import analyze, read_analysis
from touchline.arena.datasets import Dataset, record
from touchline.arena.match import Match, MatchResult
from touchline.arena.replay import Replay, ReplayError
from touchline.arena.tournament.run import run_tournament
from touchline.arena.tournament.storage.replays import tournament_replay

__all__ = [
    "Dataset",
    "Match",
    "MatchResult",
    "Replay",
    "ReplayError",
    "analyze",
    "read_analysis",
    "record",
    "run_tournament",
    "tournament_replay",
]
