"""The shoot-out (C25)."""

from touchline.envs.card_battler.actions import SPOTS
from touchline.envs.card_battler.cards import COPIES, KINDS
from touchline.envs.card_battler.rules.hands import empty_hands
from touchline.envs.card_battler.rules.seating import ask
from touchline.envs.card_battler.state import Ending, News, Period, Phase
from touchline.envs.core.compiled import bits, rng
from touchline.envs.core.compiled.jit import Record, inline_kernel, kernel
from touchline.envs.core.compiled.record import announce, finish, score, side_seats

REGULAR_KICKS = 5
CHOSEN_KICKS = 10
"""Pairs of kicks for which the keeper places the Save."""
COUNTED_KICKS = 20
"""The tally stays at this many kicks a side, however long sudden death lasts."""


@inline_kernel
def chance_places_save(game: Record) -> bool:
    return bool(game.teams[game.active].kicks >= CHOSEN_KICKS)


@kernel
def place_save(game: Record, spot: int) -> None:
    game.save_spot = 1 << spot
    ask(game, game.active, Phase.KICK)


@kernel
def _next_kick(game: Record, side: int) -> None:
    game.active = side
    if chance_places_save(game):
        place_save(game, rng.below(game, SPOTS))
    else:
        ask(game, side ^ 1, Phase.PLACE_SAVE)


@kernel
def start_shootout(game: Record) -> None:
    """The action cards are put away, and the match's starter kicks first."""
    game.period = Period.SHOOTOUT
    announce(game, News.PERIOD, 0, Period.SHOOTOUT, 0)
    empty_hands(game)
    game.pile_size = 0
    for kind in range(KINDS):
        game.spent[kind] = COPIES[kind]
    _next_kick(game, game.starter)


@kernel
def _cannot_be_caught(team: Record, other: Record) -> bool:
    kicks_left = max(REGULAR_KICKS, team.kicks, other.kicks) - other.kicks
    return bool(team.kicks_scored > other.kicks_scored + kicks_left)


@kernel
def is_decided(game: Record) -> bool:
    first, second = game.teams[0], game.teams[1]
    return _cannot_be_caught(first, second) or _cannot_be_caught(second, first)


@kernel
def kick(game: Record, spot: int) -> None:
    """Turn a card: anything but the Save scores."""
    taker, keeper = game.teams[game.active], game.teams[game.active ^ 1]
    announce(game, News.KICKS, game.seat, spot, bits.lowest(game.save_spot))
    taker.kicks += 1
    taker.kicks_scored += game.save_spot != 1 << spot
    game.save_spot = 0
    if is_decided(game):
        winners = side_seats(game, game.active ^ (keeper.kicks_scored > taker.kicks_scored))
        score(game, winners, 1.0)
        finish(
            game, winners, Ending.SUDDEN_DEATH if taker.kicks > REGULAR_KICKS else Ending.SHOOTOUT
        )
        return
    if taker.kicks == keeper.kicks == COUNTED_KICKS:
        taker.kicks = keeper.kicks = COUNTED_KICKS - 1
        taker.kicks_scored = keeper.kicks_scored = min(taker.kicks_scored, COUNTED_KICKS - 1)
    _next_kick(game, game.active ^ 1)
