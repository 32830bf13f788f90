"""The match and its rounds: dealing, the opening card and round wins."""

from touchline.envs.champion.cards import (
    CARDS,
    FULL_TEAM,
    NO_CARD,
    TEAM_SIZE,
    Symbol,
    remove_card,
    symbol_of,
)
from touchline.envs.champion.rules import piles
from touchline.envs.champion.rules.matching import set_top
from touchline.envs.champion.state import (
    GOOOAL_DRAWS,
    HAND_SIZE,
    NO_OFFER,
    STACK,
    Ending,
    News,
    Phase,
)
from touchline.envs.core.compiled.jit import Record, inline_kernel, kernel
from touchline.envs.core.compiled.memory import clear, copy, scratch
from touchline.envs.core.compiled.record import announce, finish, first_seat, score, seat_after


@inline_kernel
def opponent(game: Record, seat: int, turns: int) -> int:
    """The seat `turns` after `seat` in the direction of play."""
    return seat_after(game, seat, game.seats - turns if game.rightward else turns)


@inline_kernel
def start_turn(game: Record, seat: int) -> None:
    game.seat, game.turn, game.phase = seat, seat, Phase.TURN


@inline_kernel
def full_teams(game: Record) -> int:
    """How many seats have placed all five players; that lasts only until the next deal."""
    total = 0
    for seat in range(game.seats):
        total += game.managers[seat].placed == FULL_TEAM
    return total


@inline_kernel
def _drop_effects(game: Record) -> None:
    game.debt, game.skips, game.gifts, game.passes, game.offer = 0, 0, 0, 0, NO_OFFER


@kernel
def reset(game: Record) -> None:
    for seat in range(game.seats):
        game.managers[seat].placed, game.managers[seat].wins = 0, 0
    deal(game, first_seat(game))


@kernel
def _gather_deck(game: Record, cards: Record) -> None:
    """Placed players stay out (H13), unless a team was completed (H15)."""
    copy(cards, game.deck.cards)
    all_return = full_teams(game) > 0
    for seat in range(game.seats):
        manager = game.managers[seat]
        if all_return:
            manager.placed = 0
        for player in range(TEAM_SIZE):
            if manager.placed >> player & 1:
                remove_card(cards, manager.team * TEAM_SIZE + player)


@kernel
def deal(game: Record, dealer: int) -> None:
    """Six cards each, and the rest in two piles (H3)."""
    cards, stack = scratch(CARDS), scratch(STACK)
    _gather_deck(game, cards)
    piles.shuffle_into(game, stack, cards)
    for seat in range(game.seats):
        piles.empty_hand(game.managers[seat])
        for _ in range(HAND_SIZE):
            piles.add_to_hand(game, seat, piles.pop(stack))
    piles.split_into_piles(game, stack)
    clear(game.discards)
    clear(game.memories)
    clear(game.matches)
    clear(game.links)
    _drop_effects(game)
    game.top, game.rightward = NO_CARD, 0
    game.dealer, game.seat, game.turn = dealer, dealer, dealer
    game.phase = Phase.DIRECTION if game.seats > 2 else Phase.TURN_UP
    announce(game, News.DEALT, dealer, 0, 0)


@kernel
def choose_direction(game: Record, rightward: int) -> None:
    """The dealer's first choice at a table of three or more (H3)."""
    game.rightward, game.phase = rightward, Phase.TURN_UP
    announce(game, News.DIRECTED, game.dealer, rightward, 0)


@kernel
def turn_up(game: Record, pile: int) -> None:
    """Start the discards; a Referee or a Goooal strikes the dealer, with no answer (H4)."""
    card = piles.take_top(game, pile)
    set_top(game, card)
    announce(game, News.TURNED_UP, game.dealer, card, pile)
    if symbol_of(card) == Symbol.REFEREE:
        announce(game, News.SKIPPED, game.dealer, 1 << game.dealer, 0)
        start_turn(game, opponent(game, game.dealer, 1))
    elif symbol_of(card) == Symbol.GOOOAL:
        game.debt, game.phase = GOOOAL_DRAWS, Phase.DRAW_DEBT
    else:
        start_turn(game, game.dealer)


@kernel
def _earn_win(game: Record, ending: int) -> bool:
    """Count a round win, and return whether it takes the match (H16)."""
    manager = game.managers[game.seat]
    manager.wins += 1
    score(game, 1 << game.seat, 1.0)
    if manager.wins < game.rounds_to_win:
        return False
    _drop_effects(game)
    game.phase = Phase.OVER
    finish(game, 1 << game.seat, ending)
    return True


@kernel
def win_by_empty_hand(game: Record) -> None:
    """The last card's effect lapses (H14), and the winner deals (H3)."""
    announce(game, News.EMPTIED_HAND, game.seat, 0, 0)
    if not _earn_win(game, Ending.HAND_EMPTIED):
        deal(game, game.seat)


@kernel
def win_by_team(game: Record) -> bool:
    """Only the round's first full team earns a win (H15). Returns whether the match is over."""
    if full_teams(game) > 1:
        return False
    announce(game, News.COLLECTED_TEAM, game.seat, 0, 0)
    return _earn_win(game, Ending.TEAM_COLLECTED)


@kernel
def void_round(game: Record) -> None:
    """Nobody wins, and the same dealer deals again (H17)."""
    announce(game, News.VOIDED, game.dealer, 0, 0)
    deal(game, game.dealer)
