"""Agents playing one another, and what the results say."""

from touchline.arena.analysis.run import analyze, read_analysis
from touchline.arena.datasets import Dataset, record
from touchline.arena.match import Match
from touchline.arena.replay import Replay
from touchline.arena.tournament.run import run_tournament
from touchline.arena.tournament.storage.replays import tournament_replay

__all__ = [
    "Dataset",
    "Match",
    "Replay",
    "analyze",
    "read_analysis",
    "record",
    "run_tournament",
    "tournament_replay",
]
