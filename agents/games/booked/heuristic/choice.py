"""The rules of thumb, for each kind of decision."""

from touchline.agents.games.booked.heuristic.outlook import Outlook, outlook_of
from touchline.agents.games.booked.heuristic.players import (
    Players,
    among,
    best,
    both,
    count,
    countrymen,
    of_nation,
    only_if,
    players_in,
    rather,
    some,
    without,
    worst,
)
from touchline.envs.booked.actions import ACTIONS
from touchline.envs.booked.codes import (
    ACTIONS_A_TURN,
    HAND_LIMIT,
    MAX_PLAYERS,
    NONE,
    SEVEN,
    Move,
    Phase,
)
from touchline.envs.booked.rules import piles, pitch, stack
from touchline.envs.core.compiled import bits, rng
from touchline.envs.core.compiled.jit import Array, Record, inline_kernel, kernel

_LEAST_USEFUL_FIRST = tuple(
    int(move)
    for move in (Move.YELLOW, Move.OVERTURNED, Move.PLAY_ON, Move.RED, Move.PLAYER_TRANSFER)
)
_SMALL_TABLE = 3
"""Up to this many managers, hurting a rival is worth as much as helping oneself."""
_WATCHED = 3
"""Against a rival squad of this many places, cards of its nation are kept for Tackles."""
_LAST_CARDS = 4
"""With this many cards left before penalties, only ratings count."""
_LAST_ROUNDS = 10
"""With this many, any player is worth an answer."""
_WHIM = 32
"""One action in this many is a draw, so that no feud over the same players lasts for ever."""


@inline_kernel
def _may_use(game: Record, move: int) -> bool:
    return bits.has(game.legal, ACTIONS.use + move)


@inline_kernel
def _ends_within(game: Record, draws: int) -> bool:
    """Whether so many draws bring penalties."""
    return bool(game.second_deck and piles.cards_in_deck(game) <= draws)


@inline_kernel
def _is_race(game: Record) -> bool:
    """Whether a seven is the likely way to win. A larger table runs the deck out sooner."""
    return bool(game.seats + game.second_deck <= _SMALL_TABLE + 1)


@inline_kernel
def _can_finish(game: Record, look: Outlook, plays: int) -> bool:
    """Whether so many plays and the Player Transfers in hand seem to complete the seven."""
    transfers = game.managers[game.seat].specials[Move.PLAYER_TRANSFER]
    bought = min(transfers, count(both(look.opposing, look.missing)))
    played = min(plays, count(both(look.hand, look.wanted)))
    return bool(look.filled + bought + played >= SEVEN)


@kernel
def _target(game: Record, look: Outlook) -> int:
    """Each line narrows the choice if it can, so the earlier wishes come first."""
    targets, booked = look.opposing, players_in(game.booked)
    if game.begun == Move.TACKLE:
        targets = both(targets, countrymen(game, look.hand))
    if game.phase == Phase.CALL and game.seat != game.turn:
        targets = rather(players_in(game.managers[game.turn].pitch), targets)
    elif game.begun == Move.PLAYER_TRANSFER and _can_finish(game, look, 0):
        targets = rather(look.missing, targets)
    targets = rather(look.threats, targets)
    if game.begun == Move.TACKLE:
        targets = rather(countrymen(game, look.spares), targets)
    if game.begun != Move.YELLOW and not _ends_within(game, _LAST_CARDS):
        targets = rather(look.missing, targets)
    targets = rather(look.leaders, targets)
    targets = rather(booked if game.begun == Move.YELLOW else without(targets, booked), targets)
    return best(game, targets)


@kernel
def _least_useful_card(game: Record, look: Outlook) -> int:
    idle = without(look.spares, look.guarded)
    if some(idle):
        return worst(game, idle)
    for kind in _LEAST_USEFUL_FIRST:
        if kind == Move.RED and some(look.spares):
            return worst(game, look.spares)
        if kind == Move.PLAYER_TRANSFER and some(look.hand):
            break
        if game.managers[game.seat].specials[kind] > 0:
            return MAX_PLAYERS + kind
    return worst(game, look.hand)


@kernel
def _objects(game: Record) -> bool:
    """Whether the newest aimed move matters, and would end the wrong way if all now passed."""
    index = game.depth - 1
    while stack.is_answer(game.stack[index].move):
        index -= 1
    aimed, goes_through = game.stack[index], (game.depth - index) % 2 == 1
    victim, nation = game.managers[aimed.victim], game.box.faces[aimed.target].nation
    if aimed.victim == game.seat:
        harmless = aimed.move == Move.YELLOW and not bits.has(game.booked, aimed.target)
        nearly = victim.squads[nation] >= SEVEN - 1
        matters = game.seats == 2 or nearly or _ends_within(game, _LAST_ROUNDS)
        return bool(goes_through and matters and not harmless)
    if aimed.seat == game.seat or pitch.has_seven(victim):
        return not goes_through
    nearly = game.managers[aimed.seat].squads[nation] == SEVEN - 1
    return bool(goes_through and aimed.move == Move.PLAYER_TRANSFER and nearly)


@kernel
def _answer(game: Record) -> int:
    """Play On is kept if possible, for Tackles are commoner than cards."""
    if _objects(game):
        for answer in (Move.OVERTURNED, Move.PLAY_ON):
            if _may_use(game, answer):
                return ACTIONS.use + answer
    return ACTIONS.decline


@kernel
def _interrupt(game: Record) -> int:
    """Keep Player Transfers to break or mend a call, or for the last turn before penalties."""
    if game.phase != Phase.CALL:
        transfer = _ends_within(game, ACTIONS_A_TURN)
    elif game.seat == game.turn:
        transfer = _can_finish(game, outlook_of(game), 0)
    else:
        caller = game.managers[game.turn]
        transfer = caller.progress + caller.known_specials[Move.PLAYER_TRANSFER] >= SEVEN
    if transfer and _may_use(game, Move.PLAYER_TRANSFER):
        return ACTIONS.use + Move.PLAYER_TRANSFER
    return ACTIONS.decline


@inline_kernel
def _remove(game: Record, targets: Players, tacklers: Players) -> int:
    """The cheapest move that takes one of the targets off its pitch, if there is any."""
    if not some(targets):
        return NONE
    if _may_use(game, Move.YELLOW) and some(both(targets, players_in(game.booked))):
        return ACTIONS.use + Move.YELLOW
    if some(both(targets, countrymen(game, tacklers))):
        return ACTIONS.use + Move.TACKLE
    return ACTIONS.use + Move.RED if _may_use(game, Move.RED) else NONE


@inline_kernel
def _contest(game: Record, look: Outlook) -> int:
    """Stop a threat, or knock loose a player that one needs, with an action left to draw it."""
    action = NONE
    if game.actions_left > 1 or look.danger >= SEVEN - 1:
        action = _remove(game, look.threats, look.hand if look.danger >= SEVEN - 2 else look.spares)
    if action == NONE and game.actions_left > 1 and _is_race(game):
        action = _remove(game, both(look.opposing, look.missing), look.spares)
    return action


@inline_kernel
def _harry(game: Record, look: Outlook) -> int:
    """Wear down the best-rated pitch; not by the last action, which leaves the player on offer."""
    if game.actions_left > 1:
        if _may_use(game, Move.RED):
            return ACTIONS.use + Move.RED
        if game.seats <= _SMALL_TABLE and some(both(look.leaders, countrymen(game, look.spares))):
            return ACTIONS.use + Move.TACKLE
    return ACTIONS.use + Move.YELLOW if _may_use(game, Move.YELLOW) else NONE


@inline_kernel
def _top_discard(game: Record) -> int:
    return int(game.discards[game.discards_size - 1])


@inline_kernel
def _wants_top_discard(game: Record, look: Outlook) -> bool:
    """A player that one needs, or that a threat might, unless it would go straight back."""
    if game.discards_size == 0:
        return False
    card, me = _top_discard(game), game.managers[game.seat]
    room = me.held < HAND_LIMIT or me.specials[Move.YELLOW] > 0
    if among(look.missing, card):
        return room or some(look.spares)
    room = room or some(without(look.spares, look.guarded))
    return room and some(look.threats) and among(look.guarded, card)


@kernel
def _draw(game: Record, look: Outlook) -> int:
    """For ratings a sure player beats the deck. Nobody who trails draws the last card."""
    held = game.managers[game.seat].held
    must_wait = look.lead < 0 and _ends_within(game, 1)
    if game.discards_size > 0:
        card = _top_discard(game)
        useful = (card < MAX_PLAYERS and not _is_race(game)) or (
            card == MAX_PLAYERS + Move.PLAYER_TRANSFER
        )
        if must_wait or (useful and held < HAND_LIMIT):
            return ACTIONS.draw_discard
    if must_wait and held > 0:
        return ACTIONS.discard + _least_useful_card(game, look)
    return ACTIONS.draw_deck


@inline_kernel
def _build(game: Record, look: Outlook) -> int:
    """Players are safe in hand, so they are played only from a full one, or before penalties."""
    late = _ends_within(game, _LAST_CARDS)
    plays = late or game.managers[game.seat].held >= HAND_LIMIT
    fitting = only_if(not late, both(look.hand, look.wanted))
    if plays and some(fitting):
        return ACTIONS.play + best(game, fitting)
    action = _harry(game, look)
    if action != NONE:
        return action
    if plays and some(look.hand):
        kept = only_if(look.danger >= _WATCHED and not late, look.guarded)
        return ACTIONS.play + best(game, rather(without(look.hand, kept), look.hand))
    return _draw(game, look)


@inline_kernel
def _take_action(game: Record, look: Outlook, dice: Record) -> int:
    fitting = both(look.hand, look.wanted)
    if some(fitting) and _can_finish(game, look, game.actions_left):
        return ACTIONS.play + best(game, fitting)
    if look.lead > 0 and _ends_within(game, game.actions_left):
        return ACTIONS.draw_deck
    calm = look.danger < SEVEN - 1 or game.actions_left == ACTIONS_A_TURN
    if rng.below(dice, _WHIM) == 0 and calm:
        return _draw(game, look) if _ends_within(game, 1) else ACTIONS.draw_deck
    if _wants_top_discard(game, look):
        return ACTIONS.draw_discard
    action = _contest(game, look)
    return _build(game, look) if action == NONE else action


@kernel
def _on_turn(game: Record, dice: Record) -> int:
    if pitch.has_seven(game.managers[game.seat]):
        return ACTIONS.call
    look = outlook_of(game)
    if _may_use(game, Move.PLAYER_TRANSFER) and (
        _can_finish(game, look, 0) or _ends_within(game, ACTIONS_A_TURN)
    ):
        return ACTIONS.use + Move.PLAYER_TRANSFER
    return _take_action(game, look, dice) if game.actions_left > 0 else ACTIONS.end_turn


@kernel
def _tackler(game: Record, look: Outlook) -> int:
    nation = game.box.faces[game.begun_target].nation
    return worst(game, rather(look.spares, both(look.hand, of_nation(game, nation))))


@kernel
def choose(game: Record, dice: Record, vector: Array) -> int:
    if game.begun_target != NONE:
        return ACTIONS.discard + _tackler(game, outlook_of(game))
    if game.begun != NONE:
        return ACTIONS.target + _target(game, outlook_of(game))
    if game.phase == Phase.HAND_LIMIT:
        return ACTIONS.discard + _least_useful_card(game, outlook_of(game))
    if game.depth > 0:
        return _answer(game)
    return _on_turn(game, dice) if game.phase == Phase.TURN else _interrupt(game)
