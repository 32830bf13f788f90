"""What a league's games show: cycles among its members, and how an exploiter plays otherwise."""

from itertools import combinations

import numpy as np

from touchline.agents.registry import load_agent
from touchline.agents.training.self_play import SelfPlay
from touchline.arena.league.draws import Standings, head_to_head
from touchline.arena.league.record import Shift
from touchline.envs.core.entities import NONE
from touchline.envs.core.game import AnyGame

_GAMES, _STEPS, _MOST_SHIFTS = 64, 400, 3
_LEAST_OCCASIONS, _LEAST_SHIFT = 200, 0.02
Cycle = list[tuple[str, str, float]]
"""Each winner, with its loser and its score."""


def cycles_of(standings: Standings) -> list[Cycle]:
    """Of three members, each ahead of the next by its whole interval. The clearest come first."""
    met, cycles = head_to_head(standings), []
    for a, b, c in combinations((agent["name"] for agent in standings["agents"]), 3):
        for pairs in ((a, b), (b, c), (c, a)), ((a, c), (c, b), (b, a)):
            if all(pair in met and met[pair]["low"] > 0.5 for pair in pairs):
                cycles.append([(*pair, met[pair]["score"]) for pair in pairs])
    return sorted(cycles, key=lambda cycle: -min(score for *_, score in cycle))


def _kinds_of_move(game: AnyGame) -> list[str]:
    """For each action its group, and the kind of any card or disk that it names."""
    words = [group.name for group in game.actions.groups for _ in range(group.size)]
    for rows in (rows for rows in game.entities.values() if "kind" in rows.labels):
        for kind, actions in zip(rows.attributes["kind"], rows.actions, strict=True):
            for action in actions[(actions != NONE) & (kind != NONE)]:
                words[action] += f" {rows.labels['kind'][kind]}"
    return words


def shifts_of(game: AnyGame, exploiter: str, main: str, seed: int) -> tuple[Shift, ...]:
    """The kinds of move in which the two differ most, when asked the exploiter's decisions."""
    if game.vector:
        return ()
    names, kinds = np.unique(_kinds_of_move(game), return_inverse=True)
    games, of_kind = SelfPlay(game, _GAMES, main, seed), np.eye(len(names), dtype=np.float32)[kinds]
    agents = load_agent(exploiter, game), load_agent(main, game)
    occasions, made = np.zeros(len(names)), np.zeros((2, len(names)))
    for _ in range(_STEPS):
        views = games.views()
        is_open, actions = views.action_mask @ of_kind > 0, np.array([one(views) for one in agents])
        has_choice = is_open.sum(axis=1) > 1
        occasions += is_open[has_choice].sum(axis=0)
        made += of_kind[actions[:, has_choice]].sum(axis=1)
        games.advance(actions[0])
    shares = made / occasions.clip(1)
    gaps = np.abs(shares[0] - shares[1]) * (occasions >= _LEAST_OCCASIONS)
    return tuple(
        Shift(move=str(names[one]), exploiter=shares[0, one], main=shares[1, one])
        for one in np.argsort(-gaps)[:_MOST_SHIFTS]
        if gaps[one] >= _LEAST_SHIFT
    )
