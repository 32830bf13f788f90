"""Agents playing one another, and what the results say."""

from touchline.arena.analysis.run import analyze, read_analysis
from touchline.arena.datasets import Dataset, record
from touchline.arena.league.run import run_league
from touchline.arena.match import Match, MatchResult
from touchline.arena.replay import Replay, ReplayError
from touchline.arena.statistics.of_table import Rating, nash_mixture, rate_agents
from touchline.arena.tournament.run import run_tournament
from touchline.arena.tournament.storage.replays import tournament_replay

__all__ = [
    "Dataset",
    "Match",
    "MatchResult",
    "Rating",
    "Replay",
    "ReplayError",
    "analyze",
    "nash_mixture",
    "rate_agents",
    "read_analysis",
    "record",
    "run_league",
    "run_tournament",
    "tournament_replay",
]
