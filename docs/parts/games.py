"""A game's page, from its rules, its declarations and seeded random play."""

from collections import Counter

import numpy as np

from docs.parts.tables import markdown
from touchline.agents.running.scores import seat_scores
from touchline.envs.catalog import find_game
from touchline.envs.core.batch import Batch
from touchline.envs.core.compiled import bits, transition
from touchline.envs.core.compiled.jit import Array
from touchline.envs.core.compiled.record import Status
from touchline.envs.core.compiled.rng import STREAM
from touchline.envs.core.game import AnyGame, copy_of
from touchline.envs.core.seeding import Purpose, streams
from touchline.envs.core.text import rulebook
from touchline.reference import Reference, references

GAMES_SAMPLED = 2000


def _play_out(states: Array, samplers: Array, no_vector: Array) -> int:
    """Returns the number of legal actions, added up over all the decisions."""
    choices = 0
    for index in range(len(states)):
        state = states[index]
        while state.status == Status.LIVE:
            choices += bits.count(state.legal)
            transition.advance(
                state, transition.random_action(state.legal, samplers[index]), no_vector
            )
    return choices


def random_games(game: AnyGame, count: int) -> tuple[Array, int]:
    """The first game in each row of a batch, at its end, so that short games are not favoured."""
    batch = Batch(game, count, seed=0)
    batch.reset()
    games, samplers = copy_of(batch.records), streams(0, count, Purpose.SAMPLER).view(STREAM)
    return games, game.rules.compiled(_play_out)(games, samplers, np.empty(0, np.float32))


def _random_play(game: AnyGame) -> list[str]:
    games, choices = random_games(game, GAMES_SAMPLED)
    decisions = int(games["steps"].sum())
    by_length = np.argsort(games["steps"], kind="stable")  # settles ties between endings
    endings = Counter(map(game.ending_name, games["ending"][by_length].tolist()))
    return [
        str(game.seats),
        f"{decisions / GAMES_SAMPLED:,.0f}",
        f"{choices / decisions:.1f}",
        " / ".join(f"{score:.2f}" for score in seat_scores(game, games).mean(axis=0)),
        ", ".join(f"{name} {n / GAMES_SAMPLED:.1%}" for name, n in endings.most_common()),
    ]


def statistics(game: AnyGame) -> str:
    tables = [game, *(game.with_options(players=size) for size in game.table_sizes[1:])]
    columns = ("Seats", "Decisions a game", "Legal actions", "Score by seat", "Endings")
    note = (
        f"Means over {GAMES_SAMPLED:,} games of uniformly random play from seed 0, with the default"
        " options. A score is good to about ±0.02."
    )
    return f"{note}\n\n{markdown(columns, map(_random_play, tables))}"


def _reference(table: Reference) -> str:
    rows = [(f"`{name}`", *rest) for name, *rest in table.rows]
    return f"{table.note}\n\n{markdown(table.columns, rows)}".strip()


def rules(game: AnyGame) -> str:
    """With their numbers and marks. The page has a table of actions in place of the moves."""
    sections = rulebook.sections(game, general=True, marked=True)
    del sections[rulebook.MOVES]
    return "\n\n".join(f"### {heading}\n\n{text}" for heading, text in sections.items())


def game_parts(name: str) -> dict[str, str]:
    game = find_game(name).with_options()
    parts = {"rules": rules(game), "statistics": statistics(game)}
    for topic, tables in references(game).items():
        parts[topic] = "\n\n".join(map(_reference, tables))
    return parts
