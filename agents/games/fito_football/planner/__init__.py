"""Fito Football's planner: a search compares whole moves, over the noise of a real hand.

A flick or two say nothing about a formation, so at a set-up the prior's move is the only one.
"""

from touchline.agents.game_agents import SearchSettings
from touchline.agents.games.fito_football.planner import by_heuristic, by_policy
from touchline.agents.policy.move_scorer.seated import Seated
from touchline.envs.core.compiled.jit import Record, State
from touchline.envs.fito_football.rules.continuous import COMPONENTS, write_offered

_COMPONENTS = len(COMPONENTS)


def add_moves(
    candidates: Record,
    root: State,
    settings: SearchSettings,
    prior: Seated | None,
    playouts: Seated | None,
    spare: State,
) -> None:
    candidates.components = root.vector_size or _COMPONENTS
    if prior is None:
        by_heuristic.add_moves(candidates, root, settings.simulations)
    else:
        by_policy.add_moves(candidates, root, settings, prior, spare)
    for index in range(candidates.count):
        whole = candidates.moves[index].vector
        write_offered(whole[: candidates.components], whole)
    # A policy knows only the discrete form. The heuristic plans a vector once, not thrice.
    root.continuous = playouts is None
