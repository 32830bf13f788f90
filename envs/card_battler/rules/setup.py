"""Set-up, turns, halves and the result (C1–C5, C20–C24)."""

from touchline.envs.card_battler.cards import FORMATIONS, FULL_BENCH, LINES
from touchline.envs.card_battler.rules.hands import (
    deal,
    draw,
    hand_limit,
    side_draws,
    spend,
    starting_hand,
)
from touchline.envs.card_battler.rules.seating import ask, ask_after_signal, own_team, partner
from touchline.envs.card_battler.rules.shootout import start_shootout
from touchline.envs.card_battler.state import (
    NOBODY,
    Choice,
    Ending,
    News,
    Period,
    Phase,
    Tiebreak,
)
from touchline.envs.core.compiled.jit import Record, inline_kernel, kernel
from touchline.envs.core.compiled.memory import clear, copy
from touchline.envs.core.compiled.record import announce, finish, first_seat, score, side_seats


@inline_kernel
def is_first_half(game: Record) -> bool:
    return bool(game.period == Period.FIRST_HALF or game.period == Period.EXTRA_FIRST_HALF)


@kernel
def half_size(game: Record, period: int) -> int:
    """The cards that a half starts with: half the pile (C1), or half of that half (C24)."""
    regular = 24 if game.seats == 4 else 25
    if period <= Period.SECOND_HALF:
        return regular
    return regular // 2 if period == Period.EXTRA_FIRST_HALF else regular - regular // 2


@inline_kernel
def clear_table(game: Record) -> None:
    clear(game.batch)
    clear(game.duel)
    clear(game.pause)


@kernel
def _start_half(game: Record, period: int) -> None:
    """A first half is dealt afresh and is the starter's; a second is the other's (C21, C24)."""
    game.period = period
    if is_first_half(game):
        deal(game)
    game.drawable = half_size(game, period)
    game.active = game.starter if is_first_half(game) else game.starter ^ 1
    for side in range(2):
        clear(game.teams[side].lines)
        clear(game.teams[side].lasting)
    announce(game, News.PERIOD, 0, period, 0)
    ask(game, game.active, Phase.FORMATION)


@kernel
def reset(game: Record) -> None:
    first = first_seat(game)
    game.starter, game.conceded, game.choice = first & 1, NOBODY, Choice.NONE
    game.played = game.last_turn = False
    game.save_spot = 0
    clear_table(game)
    clear(game.teams)
    for side in range(2):
        game.teams[side].lead = first & 2 | side
        for card in range(len(FULL_BENCH)):
            game.teams[side].bench[card] = FULL_BENCH[card]
    _start_half(game, Period.FIRST_HALF)


@kernel
def _start_turn(game: Record, side: int, draws: int) -> None:
    """C3."""
    game.active = side
    announce(game, News.TURN, side, side_draws(game, side, draws), 0)
    ask_after_signal(game, side, Phase.ATTACK)


@inline_kernel
def set_lines(team: Record, formation: int) -> None:
    for line in range(LINES):
        team.lines[line] = FORMATIONS[formation, line]


@kernel
def line_up(game: Record, formation: int) -> None:
    """Choose a formation, then draw up to a starting hand; the kick-off side first (C2, C21)."""
    team = own_team(game)
    set_lines(team, formation)
    copy(team.lasting, team.lines)
    announce(game, News.LINES_UP, game.seat & 1, formation, 0)
    for seat in range(game.seat, game.seat + game.seats, 2):
        hand = seat % game.seats
        draw(game, hand, max(starting_hand(game) - game.hands[hand].held, 0))
    if game.seat & 1 == game.active:
        ask(game, game.active ^ 1, Phase.FORMATION)
    else:
        _start_turn(game, game.active, 1)


@kernel
def _end_half(game: Record) -> None:
    """More goals win (C22); the option `tiebreak` says what follows a level match (C23)."""
    margin = game.teams[0].goals - game.teams[1].goals
    full_time = game.period == Period.SECOND_HALF
    goes_on = margin == 0 and full_time and game.tiebreak == Tiebreak.EXTRA_TIME
    if is_first_half(game) or goes_on:
        _start_half(game, game.period + 1)
    elif margin != 0:
        winners = side_seats(game, 0 if margin > 0 else 1)
        finish(game, winners, Ending.FULL_TIME if full_time else Ending.EXTRA_TIME)
    elif game.tiebreak == Tiebreak.DRAW:
        finish(game, 0, Ending.LEVEL_AT_FULL_TIME)
    else:
        start_shootout(game)


@inline_kernel
def _next_turn(game: Record) -> None:
    """Who plays next (C5); once drawing has stopped, one more turn is played (C20, C22)."""
    team, conceded = game.teams[game.active], game.conceded
    team.lead = partner(game, team.lead)
    game.conceded = NOBODY
    if game.last_turn:
        game.last_turn = False
        _end_half(game)
    else:
        game.last_turn = game.drawable == 0
        scored = conceded != NOBODY
        _start_turn(game, conceded if scored else game.active ^ 1, 2 if scored else 1)


@kernel
def _trim_hands(game: Record) -> None:
    """The active side discards down to the limit before the next turn (C4)."""
    lead = game.teams[game.active].lead
    seat = lead if game.hands[lead].held > hand_limit(game) else partner(game, lead)
    if game.hands[seat].held > hand_limit(game):
        game.phase, game.seat = Phase.DISCARD, seat
    else:
        _next_turn(game)


@kernel
def discard(game: Record, card: int) -> None:
    spend(game, game.seat, card)
    announce(game, News.DISCARDS, game.seat, card, 0)
    _trim_hands(game)


@kernel
def end_turn(game: Record) -> None:
    """The exchange is over, and with it midfield roles (C7) and Formation Switches (C18)."""
    clear_table(game)
    game.played = False
    for side in range(2):
        team = game.teams[side]
        copy(team.lines, team.lasting)
        team.switched = False
        clear(team.role)
        clear(team.signal)
    _trim_hands(game)


@kernel
def pass_turn(game: Record) -> None:
    """A side that plays nothing draws again (C3)."""
    announce(game, News.PASSES, game.active, side_draws(game, game.active, 1), 0)
    end_turn(game)


@kernel
def concede(game: Record, side: int) -> None:
    """A goal ends the turn (C9)."""
    scorer = side ^ 1
    game.teams[scorer].goals += 1
    game.conceded = side
    announce(game, News.SCORES, scorer, game.teams[scorer].goals, game.teams[side].goals)
    if game.pays_score:
        score(game, side_seats(game, scorer), 1.0)
    end_turn(game)
